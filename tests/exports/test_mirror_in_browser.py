import mimetypes
import shutil
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

from tests.support.runs import need
from tests.support.sites import Reply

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
