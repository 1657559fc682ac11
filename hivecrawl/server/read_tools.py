"""The tools that only read. No answer is long enough to flood its caller."""

import time
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from urllib.parse import quote

from hivecrawl.core.errors import OptionError, StoreError
from hivecrawl.core.pages import Record
from hivecrawl.core.urls.parts import is_route, page_address
from hivecrawl.core.urls.seeds import make_seed
from hivecrawl.library.catalogue import Catalogue, Entry
from hivecrawl.library.folder import ACTIVE
from hivecrawl.search.headings import Outline, Span
from hivecrawl.search.project import search_crawls
from hivecrawl.server import schemas
from hivecrawl.store import documents
from hivecrawl.store.stats import record_at

LONGEST_TITLE = 120

_PART_CHARACTERS = 8000
_LINES_A_PART = 100
_LONGEST_NOTE = 500


def parts_of(markdown: str) -> list[str]:
    """Parts that join up to the whole, cut between paragraphs or lines where they can be."""
    parts, start = [], 0
    while len(markdown) - start > _PART_CHARACTERS:
        earliest, latest = start + _PART_CHARACTERS // 2, start + _PART_CHARACTERS
        breaks = (markdown.rfind(gap, earliest, latest) for gap in ("\n\n", "\n", " "))
        end = next((at + 1 for at in breaks if at >= 0), latest)
        parts.append(markdown[start:end])
        start = end
    return [*parts, markdown[start:]]


def list_sources(catalogue: Catalogue, asked: schemas.ListSources) -> schemas.SourceList:
    entries = catalogue.entries()[asked.offset :]
    lines = list(map(_source_line, entries[:_LINES_A_PART]))
    return schemas.SourceList(sources=lines, sources_not_listed=len(entries) - len(lines) or None)


def _source_line(entry: Entry) -> schemas.SourceLine:
    card, at, note = entry.card, entry.crawled_at, entry.fault
    if card and not note and card.state != "finished":
        note = card.summary
    if card and not note and card.is_cut_short:
        note = "A limit on pages cut it short, so some are missing."
    return schemas.SourceLine(
        name=entry.name,
        version=entry.version,
        url=card.url if card else entry.held.url,
        pages=entry.held.pages,
        crawled_at=datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds") if at else None,
        age_seconds=max(0, int(time.time() - at)) if at else None,
        state=entry.state,
        read_only=card is None or bool(card.declared_in),
        note=note[:_LONGEST_NOTE] if note else None,
    )


def list_pages(catalogue: Catalogue, asked: schemas.ListPages) -> schemas.PageList:
    entry, *others = catalogue.chosen(asked.name, asked.version)
    if others:
        versions = ", ".join(repr(each.version) for each in (entry, *others))
        raise OptionError(f"{asked.name} has several versions; give one of {versions}")
    if entry.fault:
        raise StoreError(entry.fault)
    listed = schemas.PageList(name=entry.name, version=entry.version, pages=[])
    if asked.offset >= entry.held.pages:
        return listed
    wanted, end = asked.containing.casefold(), asked.offset + _LINES_A_PART
    with entry.crawl.snapshot() as connection:
        records = documents.current(connection)
        found = (r for r in records if wanted in f"{r['url']}\n{r['title']}".casefold())
        listed.pages = list(map(page_line, islice(found, asked.offset, end)))
        listed.next_offset = end if next(found, None) else None
    return listed


def page_line(record: Record) -> schemas.PageLine:
    parts = len(parts_of(record["markdown"]))
    return schemas.PageLine(url=record["url"], title=record["title"][:LONGEST_TITLE], parts=parts)


def search(catalogue: Catalogue, asked: schemas.Search) -> schemas.Hits:
    with suppress(StoreError):  # a source may be removed under it
        return _search(catalogue, asked)
    return _search(catalogue, asked)


def _search(catalogue: Catalogue, asked: schemas.Search) -> schemas.Hits:
    entries = catalogue.chosen(asked.name, asked.version)
    filled = {entry.crawl.project: entry for entry in entries if entry.held.pages}
    crawls = [entry.crawl for entry in filled.values()]
    hits = [
        schemas.HitLine(
            name=filled[hit.project].name,
            version=filled[hit.project].version,
            url=hit.url,
            title=hit.title[:LONGEST_TITLE],
            headings=[heading[:LONGEST_TITLE] for heading in hit.headings],
            snippet=hit.snippet,
            score=hit.score,
        )
        for hit in (search_crawls(crawls, asked.query, asked.limit) if crawls else [])
    ]
    notes = [f"{e.label} was not searched: {e.fault}." for e in entries if e.fault]
    notes += [f"{e.label} is still being crawled." for e in entries if e.state in ACTIVE]
    note = " ".join(notes) if entries else "There is no source yet; ingest one."
    return schemas.Hits(hits=hits, note=note[:_LONGEST_NOTE] or None)


def read(catalogue: Catalogue, asked: schemas.Read) -> schemas.Text:
    entry, record = _page(catalogue.chosen(asked.name, asked.version), asked.url)
    text = schemas.Text(
        name=entry.name,
        version=entry.version,
        url=record["url"],
        title=record["title"][:LONGEST_TITLE],
        part=asked.part,
        parts=1,
    )
    at = asked.part - 1
    if asked.outline:
        lines = _heading_lines(record)
        text.parts = len(range(0, len(lines), _LINES_A_PART)) or 1
        text.outline = lines[at * _LINES_A_PART :][:_LINES_A_PART]
    else:
        markdown, text.note = _stretch(record, _anchor(asked.url, record["url"]), asked.heading)
        parts = parts_of(markdown)
        text.parts, text.markdown = len(parts), "".join(parts[at : at + 1])
    if asked.part > text.parts:
        raise OptionError(f"the last part is {text.parts}")
    return text


def _page(entries: list[Entry], url: str) -> tuple[Entry, Record]:
    """From the source that was crawled last, of those that have it."""
    address = page_address(url)
    # As a seed, the URL would lose a token that the site itself put in a link.
    spellings = [url, address]
    with suppress(OptionError):
        route = address[address.index("#") :] if is_route(address) else ""
        spellings.append(make_seed(address).url.partition("#")[0] + route)
    spellings.append(url.partition("#")[0])
    faults = [entry.fault for entry in entries if entry.fault]
    for entry in sorted(entries, key=lambda entry: -(entry.crawled_at or 0)):
        if entry.held.pages:
            try:
                with entry.crawl.snapshot() as connection:
                    if record := next(
                        filter(None, (record_at(connection, s) for s in spellings)), None
                    ):
                        return entry, record
            except StoreError as error:
                faults.append(str(error))
    told = "no ingested page has that URL; use one that ingest or search gave"
    raise OptionError("; ".join([told, *faults[:1]]))


def _encoded(anchor: str) -> str:
    return quote(anchor, safe="!$&'()*+,/:;=?@%", errors="replace")  # as in a hit's URL


def _anchor(url: str, page: str) -> str:
    fragment = url.partition("#")[2]
    if is_route(url) and not is_route(page):  # an id such as /users/{id}
        return fragment
    if fragment.startswith(("/", "!/")):  # a route, which may name a section as ?id=name
        route = page_address(url).partition("#")[2]
        section = fragment.removeprefix(route)
        return section.partition("#")[2] or section.partition("=")[2]
    return fragment


def _stretch(record: Record, anchor: str, heading: str | None) -> tuple[str, str | None]:
    if not anchor and not heading:
        return record["markdown"], None
    outline = Outline(record)
    named = outline.at_anchor(anchor) if anchor else None
    span = named or Span(0, len(outline.markdown))
    if heading:
        if not (found := outline.at_heading(heading, span)):
            raise OptionError("there is no such heading; outline=true lists them")
        return outline.markdown[slice(*found)], None
    note = "No section has that anchor, so this is the whole page; outline=true lists them."
    return outline.markdown[slice(*span)], None if named else note


def _heading_lines(record: Record) -> list[schemas.HeadingLine]:
    page = record["url"]
    start = f"{page}?id=" if is_route(page) else f"{page}#"
    return [
        schemas.HeadingLine(
            level=heading.level,
            heading=heading.text[:LONGEST_TITLE],
            url=start + _encoded(heading.anchor) if heading.anchor else None,
        )
        for heading in Outline(record).headings()
    ]
