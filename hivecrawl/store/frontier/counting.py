"""The last step of committing, and the only one for which nodes wait in line.

It adds a batch to the crawl's counters, and so locks that row until the commit. Places and the ids
of added seeds are given out under that lock, so a reader that follows either never skips one.
"""

from typing import Any

from sqlalchemy import Row, bindparam, case, insert, select, update

from hivecrawl.core.visits import AddedSeed
from hivecrawl.store.database import Step, batches
from hivecrawl.store.frontier.commit import Commit
from hivecrawl.store.schema import added_seeds, crawl, documents

_NO_CAP = 2**62
_SEEDS_A_STATEMENT = 300

# If another node has made a condition false, the column would be null, which fails the transaction.
_TAKEN = crawl.c.taken + bindparam("more_taken")
_COUNT = update(crawl).values(
    taken=case((bindparam("cap") >= _TAKEN, _TAKEN)),
    settled=crawl.c.settled + bindparam("more_settled"),
    next_rank=crawl.c.next_rank + bindparam("more_ranks"),
)
_COUNT_SEEDS = update(crawl).values(
    seeds_loaded=case((crawl.c.seeds_loaded == bindparam("start"), bindparam("end"))),
    seeds_done=bindparam("is_last"),
)
_TAKEN_BY_OTHERS = select(crawl.c.taken - bindparam("expected")).scalar_subquery()
_MOVE_BACK = (
    update(documents)
    .where(documents.c.url.in_(bindparam("urls", expanding=True)), _TAKEN_BY_OTHERS > 0)
    .where(documents.c.run == bindparam("number"))
    .values(place=documents.c.place + _TAKEN_BY_OTHERS)
)


def count(before: Row[Any], done: Commit, next_rank: int, max_pages: int | None) -> Step:
    more = done.output.taken - before.taken
    return _COUNT, {
        "more_taken": more,
        "cap": max_pages if more and max_pages is not None else _NO_CAP,
        "more_settled": len(done.visits),
        "more_ranks": next_rank - before.next_rank,
    }


def count_seeds(start: int, size: int, is_last: bool) -> Step:
    return _COUNT_SEEDS, {"start": start, "end": start + size, "is_last": is_last}


def move_back(before: Row[Any], done: Commit) -> list[Step]:
    """After `count`: put the batch's documents behind those that others wrote meanwhile."""
    values = {"expected": done.output.taken, "number": before.run}
    written = (record["url"] for record in done.output.placed.values())
    return [(_MOVE_BACK, values | {"urls": batch}) for batch in batches(written)]


def announce(seeds: list[AddedSeed]) -> list[Step]:
    rows = (seed._asdict() for seed in seeds)
    return [(insert(added_seeds).values(batch), {}) for batch in batches(rows, _SEEDS_A_STATEMENT)]
