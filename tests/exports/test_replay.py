"""A WARC export in the tools that archivists use."""

import json
import shutil
import subprocess
import zipfile

import pytest
import requests

from tests.support.programs import free_port, running
from tests.support.runs import COMMAND, finish, need
from tests.support.sites import Reply, Site, page, redirect

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """The WARC of a site whose page /flaky failed in the second run, and the site's URL."""
    folder = tmp_path_factory.mktemp("replay")
    site = Site(
        {
            "/": page("home", "/flaky", "/old", "/file.pdf", menu=""),
            "/flaky": page("Café", menu=""),
            "/old": redirect("/flaky"),
            "/file.pdf": Reply(b"%PDF-", type="application/pdf"),
        }
    )
    crawl = [*COMMAND, "crawl", site.url, "-p", "p", "--delay-ms", "0"]
    assert finish(crawl, cwd=folder).status == 0
    site.pages["/flaky"] = Reply(b"It broke.", status=500)
    assert finish(crawl, cwd=folder).status == 0
    site.stop()
    assert finish([*COMMAND, "export", "warc", "-p", "p", "-o", "a.warc"], cwd=folder).status == 0
    return folder / "a.warc", site.url


def test_replay_and_packing(archive):
    warc, url = archive
    assert b"status: 500\r\n" in warc.read_bytes()
    manager, wayback, wacz = (need(shutil.which(n), n) for n in ("wb-manager", "wayback", "wacz"))
    for command in (
        [manager, "init", "all"],
        [manager, "add", "all", warc],
        [wacz, "create", warc, "--detect-pages", "-o", "a.wacz"],
    ):
        subprocess.run(command, cwd=warc.parent, check=True, capture_output=True)

    with zipfile.ZipFile(warc.with_suffix(".wacz")) as packed:
        _, *pages = map(json.loads, packed.read("pages/pages.jsonl").splitlines())
    titles = {entry["url"].removeprefix(url): entry["title"] for entry in pages}
    assert titles.items() >= {"/": "home", "/flaky": "Café"}.items()
    assert len(pages) == len(titles) and not titles.keys() & {"/old", "/file.pdf"}

    port = free_port()
    with running([wayback, "-b", "127.0.0.1", "-p", port], port, cwd=warc.parent):
        replayed = {
            path: requests.get(
                f"http://127.0.0.1:{port}/all/2999id_/{url}{path}", allow_redirects=False
            )
            for path in ("/flaky", "/old", "/file.pdf")
        }
    assert [answer.status_code for answer in replayed.values()] == [200, 302, 404]
    assert replayed["/flaky"].content.decode() == page("Café", menu="")
