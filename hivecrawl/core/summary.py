"""How a crawl went, as data and in words."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import NamedTuple

from hivecrawl.core.advice import LIBRARY, Advice, Dialect, Note
from hivecrawl.core.incomplete import INCOMPLETE, NEEDS_BROWSER
from hivecrawl.core.ocr import MISSING
from hivecrawl.core.options.hints import FEW_DOCUMENTS, preset_hint, unseen_site
from hivecrawl.core.options.model import Options
from hivecrawl.core.policy.common_fixes import ALL_ASSETS, RENDER, literal
from hivecrawl.core.policy.fixes import FIXES, SkipReason, advice_in
from hivecrawl.core.policy.health import Problem
from hivecrawl.core.policy.lastmod import DateReport
from hivecrawl.core.policy.manuals import parent_folder
from hivecrawl.core.reasons import Cause, in_words
from hivecrawl.core.text import safe_line

_HOSTS_NAMED = 20
_EDITIONS_NAMED = 30
_DOCUMENTS_NAMED = 5
_OPENINGS_NAMED = 3
_LIFTED_BY_PRESETS = (Cause.NOT_IN_CONTENT, Cause.FEED, Cause.MAX_DEPTH, Cause.MAX_PAGES)
_NO_WAY_ON = {Cause.SCHEME, Cause.SCOPE, Cause.DUPLICATE}
_HAVE_OWN_LINES = (Cause.NEEDS_SCRIPTS, Cause.TYPE, Cause.ROUTE, Cause.EDITION)


class Opening(NamedTuple):
    """Some URLs that were left out, and all that is in their way."""

    obstacles: tuple[SkipReason, ...]
    urls: int
    may_be_more: bool = False  # not all URLs were looked at


@dataclass
class Tally:
    documents: int = 0
    files: int = 0  # stored with `assets`, but no documents
    taken: int = 0  # what max_pages counts: documents or, with assets, files
    waiting: int = 0
    too_deep: int = 0
    kept: int = 0  # documents that the project holds from an earlier run only
    attachments: int = 0  # skipped, though the option of that name would read them
    seeds_unread: bool = False
    failures: dict[str, int] = field(default_factory=dict)  # by rule
    skips: dict[str, int] = field(default_factory=dict)
    sources: dict[str, int] = field(default_factory=dict)  # of the answers that were used
    failure_examples: list[Problem] = field(default_factory=list)
    stale_examples: list[Problem] = field(default_factory=list)
    first_problem: Problem | None = None
    page_notes: dict[str, str] = field(default_factory=dict)  # by URL; see core/ocr.py
    has_ocr: bool = False
    asset_hosts: list[str] = field(default_factory=list)  # out of scope, though pages embed them
    editions: list[str] = field(default_factory=list)  # those that were left out
    openings: dict[str, Opening] = field(default_factory=dict)  # by the first rule in the way
    problem_advice: tuple[Advice, ...] = ()  # for `first_problem`
    failure: Note | None = None  # why the finished run was not believed
    is_unpublished: bool = False

    @property
    def no_documents(self) -> Note | None:
        if self.documents or self.files:
            return None
        if self.first_problem is None:
            return Note("no documents")
        url, reason = self.first_problem
        return Note(f"no documents: {url}: {reason}", self.problem_advice)

    def advice_for(self, cause: Cause) -> tuple[Advice, ...]:
        """All that it takes to get some of the URLs that this rule left out."""
        opening = self.openings.get(cause)
        return advice_in(opening.obstacles) if opening else (FIXES[cause],)

    def is_lifted_by_a_preset(self, cause: str) -> bool:
        opening = self.openings.get(cause)
        return not opening or all(o.cause in _LIFTED_BY_PRESETS for o in opening.obstacles)


@dataclass
class Summary:
    options: Options = field(repr=False)
    tally: Tally | None = None  # None if the crawl never began
    start: str = "new"
    taken: int = 0  # so far, while it runs
    is_complete: bool = False
    stopped_by: str | None = None  # Scrapy's reason, when the crawl did not run to its end
    error: str | None = None
    outputs: list[str] = field(default_factory=list)
    written: int = 0  # records that reached the outputs
    dropped: int = 0  # records that the user's item pipelines kept from them
    last_page: str = ""
    dates: DateReport = field(default_factory=DateReport, repr=False)
    has_scripted_menu: bool = False  # a seed has, which this node read
    dialect: Dialect = field(default=LIBRARY, repr=False, compare=False)  # that of its reader

    @property
    def is_interrupted(self) -> bool:
        return self.stopped_by == "shutdown"

    @property
    def succeeded(self) -> bool:
        return not self.failure and not self.is_interrupted

    @property
    def failure(self) -> str | None:
        if self.error or self.is_interrupted:
            return self.error
        tally = self.tally or Tally()
        note = tally.failure or tally.no_documents
        return note.said(self.dialect) if note else None

    @property
    def exit_status(self) -> int:
        return 1 if self.failure else 130 if self.is_interrupted else 0

    def progress(self, in_flight: int, pace: str = "") -> str:
        most = f" of at most {self.options.max_pages:,}" if self.options.max_pages else ""
        parts = filter(None, (f"{self.taken:,}{most} pages", pace, f"{in_flight} on their way"))
        return safe_line(f"{', '.join(parts)}  {self.last_page}")

    def lines(self) -> list[str]:
        if self.tally is None:
            return []
        tally = replace(self.tally, documents=self.tally.documents - self.dropped)
        lines = [*figures(tally, self.dialect), *self._ending(tally), *self.outputs]
        return [safe_line(line) for line in lines]

    def _ending(self, tally: Tally) -> list[str]:
        options, dialect, lines = self.options, self.dialect, []
        if self.dropped:
            lines.append(f"Item pipelines dropped {counted(self.dropped, 'more record')}.")
        if options.revalidate == "sitemap" and not options.offline:
            lines += _date_lines(self.dates, options, dialect)
        if self.start in ("resumed", "extended") and self.is_complete:
            lines.append("Carried on from an earlier run, whose pages were not fetched again.")
        waiting = counted(tally.waiting, "URL") + (" and more seeds" if tally.seeds_unread else "")
        if self.stopped_by and not self.error:
            cause = "Interrupted" if self.is_interrupted else f"Stopped by {self.stopped_by}"
            again = f" {dialect.carry_on.capitalize()}." if options.project else ""
            lines.append(f"{cause} with {waiting} waiting.{again}")
            if self.options.traversal == "DEPTH_FIRST_POSTORDER" and self.written < tally.documents:
                unwritten = counted(tally.documents - self.written, "document")
                lines.append(f"Not written, since the pages beneath them come first: {unwritten}.")
        elif self.is_complete and (tally.waiting or tally.seeds_unread):
            ended = f"Ended by max_pages={options.max_pages} with {waiting} unread."
            lines += _advised(ended, tally.advice_for(Cause.MAX_PAGES), dialect)
        if tally.failure and tally.is_unpublished:
            lines.append("The project is as the last good run left it.")
        if tally.too_deep:
            deeper = counted(tally.too_deep, "deeper URL")
            limited = f"Limited by max_depth={options.max_depth} with {deeper} unread."
            lines += _advised(limited, tally.advice_for(Cause.MAX_DEPTH), dialect)
        if not (tally.failure and tally.is_unpublished):
            lines += kept_lines(tally)
        is_alone = tally.documents == 1 and Cause.SCOPE in tally.skips
        if options.scope == "path" and is_alone and self.last_page:
            parent = parent_folder(self.last_page)
            words = "to take its neighbours, start from:"
            wider = Advice(
                words, "url", literal(parent), f"to take its neighbours, start from {parent}"
            )
            lines.append(_told("scope=path left one page", (wider,), dialect))
        return lines + self._hints(tally)

    def _hints(self, tally: Tally) -> list[str]:
        """What would give more, when a crawl has ended by itself."""
        if not (self.is_complete and tally.documents) or tally.waiting:
            return []
        if tally.skips.get(Cause.NOFOLLOW, 0) > tally.documents == 1:
            return [_told("The site says nofollow", tally.advice_for(Cause.NOFOLLOW), self.dialect)]
        ended_at_seed = tally.documents == 1 and tally.skips.keys() <= _NO_WAY_ON
        if unseen := unseen_site(self.options, self.has_scripted_menu, ended_at_seed):
            return [f"{unseen.said(self.dialect)}."]
        if tally.documents >= FEW_DOCUMENTS:
            return []
        causes = tally.skips.keys() & {Cause.NOT_IN_CONTENT, Cause.FEED}
        has_more = tally.too_deep or any(map(tally.is_lifted_by_a_preset, causes))
        hint = self.dialect.say(preset_hint(self.options)) if has_more else None
        return [f"For more: {hint}."] if hint else []


def figures(tally: Tally, dialect: Dialect) -> list[str]:
    failed, skipped = sum(tally.failures.values()), sum(tally.skips.values())
    lines = [f"{counted(tally.documents, 'document')}, {failed:,} failed, {skipped:,} skipped."]
    if tally.failures:
        lines.append(f"Failed: {_by_cause(tally.failures)}.")
        lines += [dialect.naming(f"  {url}: {reason}") for url, reason in tally.failure_examples]
        lines += _opening_lines(tally, list(tally.failures), dialect)
    if tally.skips:
        lines.append(f"Skipped: {_by_cause(tally.skips)}.")
        causes = [cause for cause in tally.skips if cause not in _HAVE_OWN_LINES]
        lines += _opening_lines(tally, causes, dialect)
    if shells := tally.skips.get(Cause.NEEDS_SCRIPTS):
        empty = f"{counted(shells, 'page')} empty until JavaScript runs"
        is_curable = Cause.NEEDS_SCRIPTS in tally.openings  # or the browser has had its turn
        lines.append(_told(empty, tally.advice_for(Cause.NEEDS_SCRIPTS) * is_curable, dialect))
    if tally.attachments:
        unread = f"{counted(tally.attachments, 'attachment')} not read"
        lines.append(_told(unread, tally.advice_for(Cause.TYPE), dialect))
    lines += _page_lines(tally, dialect) + _incomplete_lines(tally, dialect)
    if routes := tally.skips.get(Cause.ROUTE):
        routed = f"{counted(routes, 'link')} to routes like #/page"
        lines.append(_told(routed, tally.advice_for(Cause.ROUTE), dialect))
    if editions := tally.editions:
        rest = len(editions) - _EDITIONS_NAMED
        named = ", ".join(editions[:_EDITIONS_NAMED]) + (f" and {rest} more" if rest > 0 else "")
        lines.append(_told(f"Other editions: {named}", tally.advice_for(Cause.EDITION), dialect))
    sources = {"cache": "from the cache", "revalidated": "unchanged", "network": "downloaded"}
    if set(tally.sources) - {"network"}:
        parts = (f"{tally.sources.get(name, 0):,} {words}" for name, words in sources.items())
        lines.append(f"Responses: {', '.join(parts)}.")
    if stale := tally.sources.get("stale"):
        lines.append(f"Stale: {stale:,} kept from an earlier run, because the server failed.")
        lines += [f"  {url}: {reason.detail or reason}" for url, reason in tally.stale_examples]
    if hosts := tally.asset_hosts:
        more = f" and {len(hosts) - _HOSTS_NAMED} more" if len(hosts) > _HOSTS_NAMED else ""
        named = ", ".join(hosts[:_HOSTS_NAMED]) + more
        lines.append(_told(f"Pages embed files from {named}", (ALL_ASSETS,), dialect))
    return lines


def _page_lines(tally: Tally, dialect: Dialect) -> list[str]:
    """For the documents with pages that are missing or were read by OCR."""
    notes = {url: n for url, n in tally.page_notes.items() if not n.startswith(INCOMPLETE)}
    lines = []
    if partial := [url for url in notes if MISSING in notes[url]]:
        advice = () if tally.has_ocr else (Advice("reads scanned pages", "ocr", "eng"),)
        lines.append(
            _told(f"{counted(len(partial), 'document')} with pages missing", advice, dialect)
        )
        lines += [f"  {url}: {notes[url]}" for url in partial[:_DOCUMENTS_NAMED]]
    if whole := [url for url in notes if MISSING not in notes[url]]:
        lines.append(f"{counted(len(whole), 'document')} completed by OCR.")
        lines += [f"  {url}: {notes[url]}" for url in whole[:_DOCUMENTS_NAMED]]
    return lines


def _incomplete_lines(tally: Tally, dialect: Dialect) -> list[str]:
    """For the web pages that have more than was read."""
    noted = tally.page_notes.items()
    whys = {url: n.removeprefix(INCOMPLETE) for url, n in noted if n.startswith(INCOMPLETE)}
    if not whys:
        return []
    is_curable = any(why.endswith(NEEDS_BROWSER) for why in whys.values())
    advice = (RENDER._replace(value="always"),) * is_curable
    named = [f"  {url}: {why}" for url, why in list(whys.items())[:_DOCUMENTS_NAMED]]
    return [_told(f"{counted(len(whys), 'page')} incomplete", advice, dialect), *named]


def _date_lines(dates: DateReport, options: Options, dialect: Dialect) -> list[str]:
    lines = [
        f"A sitemap's dates {doubt}. So every page of its host was asked for."
        for doubt in dates.doubts[:_DOCUMENTS_NAMED]
    ]
    if dates.excused:
        kept = f"{counted(dates.excused, 'page')} kept by a sitemap's dates"
        lines.append(f"{kept}, after a sample of {dates.sampled:,} confirmed them.")
    if lines:
        return lines
    is_reading = options.sitemaps or options.preset == "docs"
    advice = () if is_reading else (Advice("reads sitemaps", "sitemaps", True),)
    fact = "Every page was asked for, since none had a sitemap date from an earlier run"
    return [_told(fact, advice, dialect)]


def kept_lines(tally: Tally) -> list[str]:
    pages = counted(tally.kept, "more page")
    return [f"The project still holds {pages} from an earlier run."] if tally.kept else []


def _opening_lines(tally: Tally, causes: list[str], dialect: Dialect) -> list[str]:
    """For the commonest causes. Advice that names one URL is left to `why`."""
    lines = []
    for opening in filter(None, map(tally.openings.get, causes)):
        advice = advice_in(opening.obstacles)
        options = {each.option for each in advice}
        # Every site cites others, so a host is named only if much of the crawl lies there.
        is_aside = "accept" in options and opening.urls < tally.documents
        is_aside |= "assets" in options or any(each.is_for_one_url for each in advice)
        if not is_aside and (said := dialect.say(advice)):
            number = f"{opening.urls:,}{' or more' if opening.may_be_more else ''}"
            rules = ", ".join(in_words(obstacle.cause) for obstacle in opening.obstacles)
            lines.append(f"  For {number} ({rules}): {said}.")
    return lines[:_OPENINGS_NAMED]


def _told(fact: str, advice: tuple[Advice, ...], dialect: Dialect) -> str:
    return f"{Note(fact, advice).said(dialect)}."


def _advised(sentence: str, advice: tuple[Advice, ...], dialect: Dialect) -> list[str]:
    said = dialect.say(advice)
    return [dialect.naming(sentence), *([f"  To change that: {said}."] if said else [])]


def run_line(run: int, state: str, started_at: float, finished_at: float | None) -> str:
    again = "; the same command carries on" if state == "interrupted" else ""
    end = f" {_moment(finished_at)}" if finished_at else again
    return f"Run {run}, started {_moment(started_at)}, {state}{end}."


def _moment(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M:%S} UTC"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _by_cause(counts: dict[str, int]) -> str:
    return ", ".join(f"{number:,} {in_words(cause)}" for cause, number in counts.items())
