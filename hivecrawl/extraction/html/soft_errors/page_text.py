"""The little that a short page says: its headlines, and its own text."""

import re
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter

from hivecrawl.extraction.html.patterns import lazy_pattern
from hivecrawl.extraction.html.soft_errors.phrases import FILLERS, Phrases

# Characters of a page's own text. The better the evidence, the more it may have.
FORM, NOTICE, LINES, LINE = 1500, 600, 300, 120
FEW_ENTRIES = 4

_IMAGE = re.compile(r"!\[[^\[\]]*+\]\([^()]*+\)")
_LINK = re.compile(r"\[([^\[\]]*+)\]\([^()]*+\)")
_LISTED_LINK = re.compile(r"^[\W\d]*?\[[^\[\]]*+\]\([^()]*+\)\W*?$", re.MULTILINE)
_HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)
_QUOTED = lazy_pattern(r'["“„«`][^"“”«»`]{1,80}["”“»`]')
_CLAUSE_END = lazy_pattern(r"\s[-–—·•»›‹/]\s|[|:!?()…。！、，｜]|[.,](?!\d)")
_SENTENCE_END = re.compile(r"[.!?](?: |$)|[。！]")
_WIDE = lazy_pattern("[\u3040-\u9fff\uac00-\ud7af]")
_LONGEST_HEADLINE = 200


@dataclass
class Wording:
    clauses: list[str]  # of the first heading and the title
    heading: str
    text: str  # in lower case; without headings, lists of links and what it only quotes
    size: int  # of that text, with its quotations
    entries: int  # its images, and links that stand alone

    @cached_property
    def sentences(self) -> list[str]:
        return [part.strip() for part in _SENTENCE_END.split(self.text) if not _is_filler(part)]

    def headline(self, phrases: Phrases) -> str:
        """The heading, if it says only that. Under no heading or a mere "Oops!", the title may."""
        if any(says_only(phrases, part) for part in _SENTENCE_END.split(self.heading)):
            return self.heading
        return "" if self.has_subject else self.clause(phrases)

    def clause(self, phrases: Phrases) -> str:
        """A clause that says only that, though others may name a site or a subject."""
        return next((clause for clause in self.clauses if says_only(phrases, clause)), "")

    def mentions(self, phrases: Phrases) -> str:
        return next((clause for clause in self.clauses if phrases.found_in(clause)), "")

    @cached_property
    def has_subject(self) -> bool:
        """Its heading is more than "Oops!"."""
        return not _is_filler(self.heading)


def read_wording(title: str, first_h1: str, markdown: str) -> Wording:
    markdown, images = _IMAGE.subn("", markdown)
    found = _HEADING.search(markdown)
    heading = plain(found[1] if found else first_h1)[:_LONGEST_HEADLINE]
    prose, links = _LISTED_LINK.subn("", _HEADING.sub("", markdown))
    text = plain(prose)
    headlines = f"{heading}|{plain(title[:_LONGEST_HEADLINE])}"
    clauses = [clause.strip() for clause in _CLAUSE_END.split(headlines) if clause.strip()]
    wide = 0 if text.isascii() else len(_WIDE.findall(text))
    size = len(text) + 2 * wide  # such a character says about as much as three
    return Wording(clauses, heading, _QUOTED.sub(" ", text), size, images + links)


def says_only(phrases: Phrases, text: str) -> bool:
    return bool(phrases.found_in(text)) and _is_filler(phrases.pattern.sub(" ", text))


def plain(markdown: str) -> str:
    text = _LINK.sub(itemgetter(1), markdown).replace("’", "'").replace("\\", "").replace("*", "")
    return " ".join(text.lower().split())


def _is_filler(text: str) -> bool:
    return not FILLERS.pattern.sub("", re.sub(r"'(?:re|ll|s)\b", "", text))
