"""No statement of a run scans a table for each row. SQLite counts the steps; none is timed."""

from collections import Counter

import pytest
from sqlalchemy import Engine, event

from hivecrawl.store import publishing
from hivecrawl.store.frontier import finishing, lastmods
from tests.support.simulated import Simulation
from tests.support.sites import Reply, redirect, text

pytestmark = pytest.mark.slow

SMALL, LARGE = 80, 320
STEPS_A_TICK = 50
NIGHTS = {
    "unchanged": lambda n: {},
    "edited": lambda n: {f"/{n}": note(n, "Edited.")},
    "deleted": lambda n: {f"/{n}": Reply(status=404)},
    "failing": lambda n: {f"/{n}": Reply(status=500)},
    "moved for now": lambda n: {f"/{n}": redirect(f"/new{n}"), f"/new{n}": note(n)},
    "unlinked": lambda n: {"/": note("home")},
}


def note(name, words="", links=()):
    cited = "".join(f"[{path}]({path}) " for path in links)
    body = f"# Note {name}\n\n{words} {cited}"
    return Reply(body, type="text/markdown", headers={"ETag": f'"{hash(body)}"'})


def ticks_by_statement(folder, pages, night, **options):
    web, ticks = Simulation(folder), Counter()
    web.pages = {f"/{n}": note(n) for n in range(pages)}
    web.pages["/"] = note("home", links=web.pages)
    dated = (f"<url><loc>{path}</loc><lastmod>2020-01-05</lastmod></url>" for path in web.pages)
    web.pages["/sitemap.xml"] = text(f"<urlset>{''.join(dated)}</urlset>", "text/xml")
    web.pages["/robots.txt"] = text("")

    def count(connection, cursor, statement, *_):
        shape = statement.replace("?, ", "")
        cursor.connection.set_progress_handler(lambda: ticks.update([shape]), STEPS_A_TICK)

    event.listen(Engine, "before_cursor_execute", count)
    try:
        web.crawl(**options)
        for n in range(pages // 2):
            web.pages |= night(n)
        assert web.crawl(max_loss=1, **options).failure is None
        assert bool(web.read(lastmods.sample, "a.test")) == bool(options)
    finally:
        event.remove(Engine, "before_cursor_execute", count)
    return ticks


def quadratic_statements(folder, night=NIGHTS["unchanged"], **options):
    small, large = (
        ticks_by_statement(folder / str(n), n, night, **options) for n in (SMALL, LARGE)
    )
    least = LARGE // 4  # below this, the rounding to ticks would count
    return {s: (small[s], n) for s, n in large.items() if n > max(8 * small[s], least)}


@pytest.mark.parametrize("night", NIGHTS.values(), ids=NIGHTS)
def test_four_times_the_pages_take_no_statement_sixteen_times_the_steps(tmp_path, night):
    assert quadratic_statements(tmp_path, night) == {}


def test_nor_do_a_sitemaps_dates(tmp_path):
    assert quadratic_statements(tmp_path, sitemaps=True, revalidate="sitemap") == {}


def test_a_scan_for_each_row_of_a_refresh_would_be_found(tmp_path, monkeypatch):
    scan = """SELECT count(*) FROM documents old WHERE run = 1 AND EXISTS
        (SELECT 1 FROM documents new WHERE new.first_run = 2 AND new.url || '' = old.url)"""

    def publish(connection, run):
        if run == 2:
            connection.exec_driver_sql(scan).all()
        publishing.publish(connection, run)

    monkeypatch.setattr(finishing, "publish", publish)
    assert list(quadratic_statements(tmp_path)) == [scan]
