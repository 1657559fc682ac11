import mimetypes
import shutil
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.support.runs import need
from tests.support.sites import Reply, page, text

pytestmark = pytest.mark.slow

MANUAL = Path("/usr/share/doc/python3.11/html")
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
QUIET += ["--disable-sync", "--no-first-run"]


def from_the_manual(handler):
    path = MANUAL / urlsplit(handler.path).path.lstrip("/")
    if not path.is_file():
        return Reply("Not found", 404)
    # With absolute paths, a copy whose links were not rewritten could load nothing.
    body = path.read_bytes().replace(b'="../', b'="/')
    return Reply(body, type=mimetypes.guess_type(path)[0])


def test_the_python_manual_browses_offline(serve, cli, tmp_path):
    need(MANUAL.is_dir(), "python3.11-doc")
    need(find_spec("playwright"), "playwright")
    chromium = need(shutil.which("chromium"), "chromium")
    from playwright.sync_api import sync_playwright

    site = serve()
    site.fallback = from_the_manual
    part = ("--link-pattern", r"/howto/(logging|sorting)\.html")
    run = cli("mirror", f"{site.url}/howto/index.html", *part, "--delay-ms", "0")
    assert run.status == 0, run.stderr
    site.stop()
    files = dict(line.split("\t") for line in run.stdout.splitlines())

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=QUIET).new_page()
        failed = []
        page.on("requestfailed", lambda request: failed.append(request))
        page.goto((tmp_path / files[f"{site.url}/howto/index.html"]).as_uri())
        for title in ("Sorting HOW TO", "Python HOWTOs", "Logging HOWTO"):
            page.get_by_role("link", name=title, exact=True).first.click()
            page.wait_for_load_state()
            assert page.url.startswith("file:") and page.inner_text("h1").startswith(title)
            widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
            assert widths and all(widths)
            # This rule is in classic.css, two @imports away from the page.
            assert page.evaluate("getComputedStyle(document.body).marginTop") == "0px"
        assert page.locator("img[src$='logging_flow.png']").count() == 1
        # Leaving a page aborts its icon's request.
        assert [r.url for r in failed if r.failure != "net::ERR_ABORTED"] == []


def test_a_capped_mirror_has_whole_pages_and_names_the_one_that_is_not(serve, cli, tmp_path):
    need(find_spec("playwright"), "playwright")
    chromium = need(shutil.which("chromium"), "chromium")
    from playwright.sync_api import sync_playwright

    names = [f"/p{number}" for number in range(9)]
    picture = text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>', "image/svg+xml"
    )
    other = serve({f"{name}.svg": picture for name in names}, "127.0.0.2")
    site = serve({f"{name}.svg": picture for name in names})
    for name in names:
        images = f'<img src="{name}.svg"><img src="{other.url}{name}.svg">'
        site.pages[name] = page(name, extra=images, menu="")
    site.pages["/"] = page("Home", *names, head='<link rel="stylesheet" href="s.css">', menu="")
    site.pages["/s.css"] = text("h1 { background: url(gone.png) }", "text/css")
    flags = ("--max-pages", "4", "--assets", "all", "--private", "any", "--delay-ms", "0")
    run = cli("mirror", site.url, *flags)
    assert run.status == 0, run.stderr
    files = dict(line.split("\t") for line in run.stdout.splitlines())
    assert f"Not whole: 1 page.\n  {site.url}/ lacks {site.url}/gone.png (not found" in run.stderr
    assert f"Front page: {files[f'{site.url}/']}\n" in run.stderr
    assert [name for name in names if site.url + name in files] == names[:3]
    site.stop()
    other.stop()

    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=chromium, args=QUIET).new_page()
        for name in names[:3]:
            tab.goto((tmp_path / files[site.url + name]).as_uri())
            assert tab.evaluate("[...document.images].map(image => image.naturalWidth)") == [7, 7]
