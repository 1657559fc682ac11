"""No statement of a run scans a table for each row. SQLite counts the steps; none is timed."""

from collections import Counter

import pytest
from sqlalchemy import Engine, event

from tests.support.simulated import Simulation
from tests.support.sites import Reply, redirect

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
    return Reply(f"# Note {name}\n\n{words} {cited}", type="text/markdown")


def ticks_by_statement(folder, pages, night):
    web, ticks = Simulation(folder), Counter()
    web.pages = {f"/{n}": note(n) for n in range(pages)}
    web.pages["/"] = note("home", links=web.pages)

    def count(connection, cursor, statement, *_):
        shape = statement.replace("?, ", "")
        cursor.connection.set_progress_handler(lambda: ticks.update([shape]), STEPS_A_TICK)

    event.listen(Engine, "before_cursor_execute", count)
    try:
        web.crawl()
        for n in range(pages // 2):
            web.pages |= night(n)
        assert web.crawl(max_loss=1).failure is None
    finally:
        event.remove(Engine, "before_cursor_execute", count)
    return ticks


@pytest.mark.parametrize("night", NIGHTS.values(), ids=NIGHTS)
def test_four_times_the_pages_take_no_statement_sixteen_times_the_steps(tmp_path, night):
    small, large = (ticks_by_statement(tmp_path / str(n), n, night) for n in (SMALL, LARGE))
    least = LARGE // 4  # below this, the rounding to ticks would count
    assert {s: (small[s], n) for s, n in large.items() if n > max(8 * small[s], least)} == {}
