"""Random edits, failures, limits and kills, against a fresh crawl and the change feed."""

import random
from zlib import crc32

import pytest

from hivecrawl.store.database import crawl_row
from tests.support.simulated import Simulation, path_of
from tests.support.sites import Reply, page, redirect

pytestmark = pytest.mark.slow

PAGES = 24
OF_THE_VISIT = ("change", "depth", "referrer", "status", "content_type", "fetched_at")
NOINDEX = "<meta name=robots content=noindex>"
LOGIN = "<h1>Sign in</h1><form method=post><input type=password></form>"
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


# Each is a fact with words of an age, a counter, a signature or a timestamp.
FACTS = (
    "<p>The plan covers {} reads.</p>",
    "<p>Cancel {} days ago, or キャンセルは{}日前まで.</p>",
    "<p>This loaf is called mark{}x.</p>",
    '<p>Read <a href="https://b.test/terms?policy={}">the terms</a> first.</p>',
    '<p>Swap <a href="https://b.test/swap?token=C{}">this coin</a> today.</p>',
    '<p>Get <a href="https://b.test/f?X-Amz-Signature={}">the file</a> now.</p>',
    '<script type="application/ld+json">{{"@type": "JobPosting", "title": "Cook",'
    ' "validThrough": "2027-01-1{}"}}</script>',
)


class World:
    """Notes in sections, each with facts that an editor may change one at a time."""

    def __init__(self, chance):
        self.chance, self.others = chance, {}
        self.facts = {f"/{n}": [1] * len(FACTS) for n in range(PAGES)}
        self.unlisted = set()

    def edit(self):
        chance = self.chance
        for facts in chance.sample(list(self.facts.values()), 4):
            facts[chance.randrange(len(FACTS))] += 1
        path, new = chance.choice(sorted(self.facts)), f"/{chance.randrange(10**6)}"
        match chance.choice(["delete", "close", "move", "unlist", "list"]):
            case "delete":
                del self.facts[path]
            case "close":
                del self.facts[path]
                self.others[path] = chance.choice([Reply(status=403), redirect("/login")])
            case "move":
                self.facts[new], self.others[path] = self.facts.pop(path), redirect(new, 301)
            case "unlist":
                self.unlisted.add(path)
            case "list":
                self.unlisted.clear()
                self.facts[new] = [1] * len(FACTS)

    def pages(self):
        listed = sorted(self.facts.keys() - self.unlisted)
        pages = {f"/part{n}": page(f"Part {n}", *listed[n::3]) for n in range(3)}
        pages["/"] = page("Home", *pages, "/new", "/broken")
        for path, values in self.facts.items():
            facts = "".join(f.format(v, v) for f, v in zip(FACTS, values, strict=True))
            body = page(path, extra=facts)
            pages[path] = Reply(body, headers={"ETag": f'"{crc32(body.encode())}"'})
        lasting = {"/new": redirect("/login"), "/login": LOGIN, "/broken": Reply(status=500)}
        return pages | lasting | self.others


@pytest.mark.parametrize("seed", range(2))
def test_after_each_good_run_the_export_is_a_fresh_crawl(web, seed):
    world, fresh, index = World(random.Random(seed)), Simulation(None), {}
    for night in range(12):
        fresh.pages = site = world.pages()
        if night % 4 == 2:  # an outage, in which the run fails or is killed
            web.pages = site | dict.fromkeys(world.facts, world.chance.choice(OUTAGES))
            result = web.crawl(kill_after=world.chance.choice([None, 25]))
            assert result is None or result.failure
        web.pages = site
        assert web.crawl().failure is None
        records = {path_of(record["url"]): record for record in fresh.crawl().records}
        apply(index, web.changes())
        assert versions(web.export()) == versions(records) == index
        assert not any(record["metadata"].get("stale") for record in web.export().values())
        world.edit()
