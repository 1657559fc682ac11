import shutil

from sqlalchemy import update

from hivecrawl.core.omissions import Why
from hivecrawl.core.policy.http_rules import rendered
from hivecrawl.exports.report.omissions import omission_reports
from hivecrawl.store import responses
from hivecrawl.store.database import crawl_row
from hivecrawl.store.opening import StoredCrawl, open_store
from hivecrawl.store.publishing import Run
from hivecrawl.store.schema import readings
from tests.support.runs import ROOT
from tests.support.simulated import ORIGIN, Simulation, path_of
from tests.support.sites import Reply, page, text

PLUG = "Our zebra handbook tells you all that there is to know about tides, and it is free to read."


def crawled(tmp_path, **options):
    web = Simulation(tmp_path / "project")
    plug = f'</div><div class="plug"><p>{PLUG}</p></div>'
    web.pages = {
        f"/{name}": page(name, extra=plug).replace("<main>", "<main><div>") for name in "abcde"
    }
    web.pages |= {"/notes": text("Plain notes."), "/": page("Home", *web.pages, "/notes")}
    web.crawl(**options)
    return web


def by_path(web):
    return {path_of(report.url): report for report in web.read(omission_reports)}


def test_omission_reports_go_by_the_crawls_template_and_options(tmp_path):
    web = crawled(tmp_path, drop_selector="nav")
    web.pages["/c"] = Reply(status=500)
    web.crawl()
    found = by_path(web)
    assert list(found) == list(web.export()) and web.export()["/c"]["metadata"]["stale"]
    assert found["/a"].omissions == found["/b"].omissions == found["/c"].omissions
    plug, menu = found["/a"].omissions
    assert plug == (Why.TEMPLATE, "main > div.plug", PLUG, len(PLUG), "--no-learn")
    assert (menu.cause, menu.text) == (Why.SELECTOR, "Menu A Menu B")
    assert found["/notes"][1:] == (12, 12, False, [])
    web.crawl(learn=False)
    assert PLUG in web.export()["/a"]["markdown"]


def test_nothing_is_quoted_once_a_pipeline_has_withheld_text(tmp_path):
    web = crawled(tmp_path)
    with open_store(web.project, write=True) as store, store.transaction() as connection:
        withhold = update(readings).where(readings.c.url == f"{ORIGIN}/a").values(withheld=True)
        connection.execute(withhold)
    found = by_path(web)
    assert [omission.cause for omission in found["/a"].omissions] == [Why.UNKNOWN]
    assert found["/b"].omissions[0].size == len(PLUG) and "zebra" not in repr(found)


def test_the_body_that_was_read_is_explained_and_only_if_it_gives_the_document(tmp_path):
    web = crawled(tmp_path, learn=False)
    with open_store(web.project, write=True) as store, store.transaction() as connection:
        for path, html in (("/a", web.pages["/a"] + "<footer>Drawn</footer>"), ("/b", page("x"))):
            made = rendered(responses.find(connection, ORIGIN + path, "good"), html.encode())
            run = Run.of(crawl_row(connection))
            responses.save_responses(connection, run, [(ORIGIN + path, made)])
            connection.execute(
                update(readings).where(readings.c.url == ORIGIN + path).values(kind="made")
            )
    found = by_path(web)
    assert "Drawn" in [omission.text for omission in found["/a"].omissions]
    assert [omission.cause for omission in found["/b"].omissions] == [Why.UNKNOWN]


def test_a_project_of_format_1_has_omission_reports(tmp_path):
    shutil.copytree(ROOT / "tests/fixtures/project-format-1", tmp_path / "old")
    with StoredCrawl(str(tmp_path / "old")).snapshot() as connection:
        found = list(omission_reports(connection))
    assert found and all(report.kept for report in found)
