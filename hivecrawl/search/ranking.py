"""Rank the passages of several indexes on one scale.

Each index offers its likeliest passages. FTS5's own scores depend on the index that gave them, so
the offers are scored again together, by BM25F with the word counts of all the indexes. Having
every word earns no more than that gives: a long passage often has them all by chance.
"""

import math
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import closing
from itertools import accumulate
from typing import NamedTuple

from hivecrawl.search import terms
from hivecrawl.search.index import WORDS, Hit, Index
from hivecrawl.search.passages import Claim, Name, Place, Texts, typed_name

_SECTIONS_OFFERED = 50
_MATCHES_WEIGHED = 30_000  # by one index, beyond which the commonest words choose no offers
_WEIGHTS = {"title": 3.0, "above": 1.0, "heading": 6.0, "body": 1.0}
_SATURATION = 1.5
_LENGTH_EFFECT = 0.45
_USUAL_LENGTH = 600  # characters
_LONGEST_SNIPPET = 400
_TABLES = f"""
CREATE VIRTUAL TABLE words USING {WORDS};
CREATE VIRTUAL TABLE tokens USING fts5vocab(words, instance);
CREATE VIRTUAL TABLE typed USING fts5(term, tokenize="{terms.TOKENIZER}");
CREATE VIRTUAL TABLE typed_tokens USING fts5vocab(typed, instance);
"""


class _Offer(NamedTuple):
    project: str
    place: Place
    texts: Texts
    name: Name | None


def search(indexes: Sequence[tuple[str, Index]], words: str, limit: int) -> list[Hit]:
    """The best sections of these indexes, each of which follows its project's name."""
    query, name = terms.query_of(words), typed_name(words)
    counts = {index: {t: index.count(t) for t in query.scored} for _, index in indexes}
    offers = _offers(indexes, query, name, counts, limit)
    if not offers:
        return []
    size = sum(index.size() for _, index in indexes)
    rarity = {t: _rarity(sum(each[t] for each in counts.values()), size) for t in query.scored}
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(_TABLES)
        insert = f"INSERT INTO words (rowid, {', '.join(Texts._fields)}) VALUES (?, ?, ?, ?, ?)"
        db.executemany(insert, [(row, *offer.texts) for row, offer in enumerate(offers)])
        scores = _relevance(db, offers, rarity)
        for row, offer in enumerate(offers):
            if offer.name:
                scores[row] = 2 + _certainty(offer.name, name, scores[row])
        best: dict[tuple[str, ...], int] = {}  # by section, which may have several passages
        for row in sorted(scores, key=lambda row: (-scores[row], offers[row].place.id)):
            project, place, *_ = offers[row]
            best.setdefault((project, place.url, *place.headings), row)
        rows = list(best.values())[:limit]
        return [_hit(offers[row], _snippet(db, row, query), scores[row]) for row in rows]


def _offers(
    indexes: Sequence[tuple[str, Index]],
    query: terms.Query,
    name: str,
    counts: dict[Index, dict[str, int]],
    limit: int,
) -> list[_Offer]:
    most, every = max(_SECTIONS_OFFERED, limit), " AND ".join(query.whole)
    named = {index: index.named(name, most * 4) for _, index in indexes}
    rows: dict[Index, list[int]] = {}
    for _, index in indexes:
        # The second leaves out the commonest words, so it may miss a passage that has them all.
        matches = dict.fromkeys([every, " OR ".join(_rarest(counts[index]))])
        rows[index] = [row for match in matches if match for row in index.best(match, most)]
    return [
        _Offer(project, *index.passage(row), named[index].get(row))
        for project, index in indexes
        for row in dict.fromkeys([*named[index], *rows[index]])
    ]


def _rarest(counts: dict[str, int]) -> list[str]:
    present = sorted(filter(counts.__getitem__, counts), key=counts.__getitem__)
    totals = accumulate(counts[term] for term in present)
    return present[: max(1, sum(total <= _MATCHES_WEIGHED for total in totals))]


def _rarity(count: int, size: int) -> float:
    return math.log(1 + (size - count + 0.5) / (count + 0.5))


def _relevance(
    db: sqlite3.Connection, offers: list[_Offer], rarity: dict[str, float]
) -> dict[int, float]:
    """From 0 to below 1: the share of the highest score that these words could reach."""
    db.executemany("INSERT INTO typed (rowid, term) VALUES (?, ?)", enumerate(rarity))
    stems: dict[int, list[str]] = defaultdict(list)
    for number, stem in db.execute("SELECT doc, term FROM typed_tokens ORDER BY offset"):
        stems[number].append(stem)
    scores, total = dict.fromkeys(range(len(offers)), 0.0), sum(rarity.values())
    for number, term in enumerate(rarity):
        frequencies: dict[int, float] = defaultdict(float)
        for (row, column), count in sorted(_occurrences(db, stems[number]).items()):
            length = len(offers[row].texts.body) / _USUAL_LENGTH if column == "body" else 1
            frequencies[row] += _WEIGHTS[column] * count / (1 + _LENGTH_EFFECT * (length - 1))
        if "." in term.strip('".'):  # the page titled os.path is about os.path.join
            for row, column in _occurrences(db, stems[number][:-1]):
                if column == "title" and row in frequencies:
                    frequencies[row] += _WEIGHTS[column]
        for row, frequency in frequencies.items():
            scores[row] += rarity[term] / total * frequency / (frequency + _SATURATION)
    return scores


def _occurrences(db: sqlite3.Connection, phrase: list[str]) -> Counter[tuple[int, str]]:
    """How often it stands in each row's each column."""
    query = "SELECT doc, col, offset - ? FROM tokens WHERE term = ?"
    starts: set[tuple[int, str, int]] = set()
    for number, stem in enumerate(phrase):
        found = set(db.execute(query, (number, stem)))
        starts = starts & found if number else found
        if not starts:
            break
    return Counter((row, column) for row, column, _ in starts)


def _certainty(name: Name, typed: str, relevance: float) -> float:
    """From 0 to below 1. Case decides first, then the claim, then relevance."""
    return ((name.text == typed) * len(Claim) + name.claim - 1 + relevance) / (2 * len(Claim))


def _snippet(db: sqlite3.Connection, row: int, query: terms.Query) -> str:
    around = (
        "SELECT snippet(words, 3, '', '', '…', 32) FROM words WHERE words MATCH ? AND rowid = ?"
    )
    found = query.scored and db.execute(around, (" OR ".join(query.scored), row)).fetchone()
    return str(found[0]) if found else ""


def _hit(offer: _Offer, snippet: str, score: float) -> Hit:
    place, name = offer.place, offer.name
    if not snippet or (name and name.claim > Claim.LISTED):  # a definition begins with its name
        words = offer.texts.body.removeprefix("- ").split(" ")
        snippet = " ".join(words[:32]) + "…" * (len(words) > 32)
    url, snippet = (name and name.url) or place.url, terms.shown(snippet)[:_LONGEST_SNIPPET]
    shown = url, place.title, place.headings, snippet, round(score, 6)
    return Hit(*shown, offer.project, place.version, place.id)
