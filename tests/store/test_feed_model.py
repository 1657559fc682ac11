"""Random edits, failures, limits and kills, and an index that only the changes feed."""

import random

import pytest

from hivecrawl.store.database import crawl_row
from tests.support.simulated import path_of
from tests.support.sites import Reply, page, redirect

PAGES = 24
OF_THE_VISIT = ("change", "depth", "referrer", "status", "content_type", "fetched_at")
NOINDEX = "<meta name=robots content=noindex>"
OUTAGES = [Reply(status=500), Reply(status=404), Reply(status=403), Reply("<h1>Huoltokatko</h1>")]


def version(record):
    kept = {name: value for name, value in record.items() if name not in OF_THE_VISIT}
    return kept | {"metadata": record["metadata"] | {"stale": None}}


def versions(records):
    return {path: version(record) for path, record in records.items()}


def apply(index, changes):
    for path, change in changes.items():
        index.pop(path, None)
        index |= {} if change["change"] == "removed" else {path: version(change)}


def note(n, chance=None, **parts):
    children = [f"/{child}" for child in (3 * n + 1, 3 * n + 2, 3 * n + 3) if child < PAGES]
    if chance:
        children = [*(c for c in children if chance.random() > 0.3), f"/{chance.randrange(PAGES)}"]
    return page(f"N{n}", *children, **parts)


def edit(pages, chance):
    n, mark = chance.randrange(1, PAGES), chance.randrange(10**6)
    pages[f"/moved{n}"] = note(n)
    pages[f"/{n}"] = chance.choice(
        [
            *[note(n)] * 4,
            Reply(note(n), headers={"ETag": '"same"'}),
            note(n, chance),
            note(n, extra=f"<p>Edit {mark} of this note.</p>"),
            note(n, extra=f'<p>A chart: <img alt=Chart src="/c.png?token={mark}"></p>'),
            note(n, head=f'<meta name=author content="Writer {mark % 2}">'),
            note(n, head=NOINDEX),
            note(chance.randrange(PAGES)),
            redirect(f"/moved{n}", chance.choice([301, 302])),
            redirect(f"/{chance.randrange(PAGES)}", chance.choice([301, 302])),
            Reply(""),
            Reply(status=503),
            *OUTAGES,
        ]
    )


@pytest.mark.parametrize("seed", range(2))
def test_the_last_export_with_the_changes_is_the_new_export(web, seed):
    chance, index, exports, seen = random.Random(seed), {}, {0: {}}, set()
    site = {"/": page("Home", "/0", "/1", "/2", "/3")} | {f"/{n}": note(n) for n in range(PAGES)}
    result, exclude = None, []
    for _ in range(30):
        for _ in range(chance.randrange(4)):
            edit(site, chance)
        web.pages = dict(site)
        if chance.random() < 0.2:
            web.pages |= dict.fromkeys(chance.sample(sorted(site), 20), chance.choice(OUTAGES))
        if result or not web.database:  # an unfinished crawl in PostgreSQL keeps its scope
            exclude = chance.choice([[]] * 6 + [["/1"]])
        result = web.crawl(
            kill_after=chance.choice([None, None, None, chance.randrange(1, 20)]),
            max_pages=chance.choice([None, None, None, 5, 12]),
            max_depth=chance.choice([None, None, None, 1, 2]),
            exclude=exclude,
            max_loss=chance.choice([0.5, 0.5, 0.5, 1]),
        )
        before, export = dict(index), versions(web.export())
        apply(index, web.changes())
        assert index == export
        hashes = [record["content_hash"] for record in export.values()]
        assert len(set(hashes)) == len(hashes)
        if result and not result.failure:
            written = versions({path_of(record["url"]): record for record in result.records})
            assert len(exports) == 1 or {path: export.get(path) for path in written} == written
            exports[web.read(lambda c: [crawl_row(c).run])[0]] = export
        elif len(exports) > 1 and before:
            assert export == before
        seen.add("killed" if result is None else "failed" if result.failure else "good")
    for run, earlier in exports.items():
        apply(earlier := dict(earlier), web.changes(run))
        assert earlier == index
    assert seen == {"killed", "failed", "good"}
