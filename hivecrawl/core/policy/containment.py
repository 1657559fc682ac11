"""Whether a document already holds all that a page says.

- A *copy* has the document's title, path or length, as a product under a collection's path has.
  Each of its short lines must stand where it does in the document, since one price or colour may be
  all that tells two variants apart.
- A *part* is shorter, as one review of a product is. It may restate facts under its own headings.
- An *entry*, such as a post that an archive gives whole, has a name of its own, and stays.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

from hivecrawl.core.pages import Document
from hivecrawl.core.policy.texts import (
    HEADING,
    IMAGE,
    LINK,
    TIMESTAMP,
    bare,
    key_of,
    unlinked,
    words_in,
    words_of,
)
from hivecrawl.core.policy.views import is_copy_of
from hivecrawl.core.urls.parts import host_key, split

_LONGEST_FACT = 80  # bytes of a bare line
_LEAST_TEXT = 30  # of the longest line that a part shares
_MOST_NAVIGATION = 3  # lines
_MOST_LABELS, _LONGEST_WORD = 6, 16
_MOST_WORDS_OF_A_PART = 2  # beside the other's name, as in "Comment on"
_MOST_OF = 0.75
_PARENTS = 2
_FIGURE = re.compile(r"\d+(?:[.,:]\d+)*")
_PRINTED = re.compile(r"://|(?:19|20)\d\d")  # where from, or when
_FILE = re.compile(r"\.(?!html?$|php$|aspx?$|jsp$|cgi$|atom$|rss$)[a-z]\w{1,4}$", re.IGNORECASE)
_TABLE_RULE = re.compile(r"[\s>]*\|[-:| ]*---[-:| ]*")


class Held(NamedTuple):
    """The hashes that are kept of a document."""

    lines: set[int]
    terms: set[int]


def terms_of(document: Document) -> set[int]:
    """The hashes of its words and figures, and of what `adds_nothing` asks about its structure."""
    markdown, lines = document.markdown, _lines(document)
    terms = [
        f"title {document.title}",
        *(f"in title {word}" for word in words_in(document.title)),
        *_FIGURE.findall(LINK.sub(r"\1", markdown)),
        *(f"file {url}" for url in files_of(document)),
        *(f"label {_plain(label)}" for label, _ in LINK.findall(IMAGE.sub("", markdown))),
        *(f"heading {_plain(found[2])}" for found in map(HEADING.match, lines) if found),
        *(f"name {name}" for name, is_in_title in _names(document, lines) if is_in_title),
    ]
    texts = [bare(line) for line in lines]
    places = {_place(*pair) for pair in pairwise(texts) if len(pair[1]) <= _LONGEST_FACT}
    return words_of(markdown) | set(map(key_of, terms)) | places


def likely_holders(document: Document) -> list[str]:
    """The pages that may hold it: at a plainer form of its URL, above it, or linking to it.

    A site's front page is none of them, since it may show its newest posts whole.
    """
    parts = split(document.url)
    segments = parts.path.strip("/").split("/")
    paths = [segments[start:] for start in range(1, len(segments))][-_PARENTS:]
    paths += [segments[:end] for end in range(len(segments) - 1, 0, -1)][:_PARENTS]
    urls = [parts.origin + parts.path, document.referrer or ""]
    urls += [f"{parts.origin}/{'/'.join(path)}{end}" for path in paths for end in ("", "/")]
    others = (url for url in dict.fromkeys(urls) if url.startswith(f"{parts.origin}/"))
    return [url for url in others if url not in (document.url, f"{parts.origin}/")]


def adds_nothing(document: Document, other: str, held: Held) -> bool:
    """Whether the document at `other` has all the text, facts, pictures and files of this one."""
    lines, is_for_print = _lines(document), is_copy_of(document.url, other)
    shared = [line for line in lines if crc32(bare(line)) in held.lines]
    has_title = is_for_print or key_of(f"title {document.title}") in held.terms
    if not (has_title or any(len(bare(unlinked(line))) >= _LEAST_TEXT for line in shared)):
        return False
    is_as_long = max(2 * len(set(shared)), len(set(lines)) / _MOST_OF) >= len(held.lines)
    names = (word for word in words_in(document.title) if not word.isdigit())
    shares_name = any(key_of(f"in title {word}") in held.terms for word in names)
    may_be_variant = is_as_long and (shares_name or not _is_message(lines))
    is_copy = has_title or may_be_variant or split(document.url).path == split(other).path
    if not has_title and _has_own_title(document, lines, held):
        return False
    own = [line for line in lines if not (is_for_print and _is_imprint(line, held))]
    if not (has_title and _is_copy(own, held) if is_copy else _is_part(own, held)):
        return False
    return _has_files(document, held) and not _is_entry(document, lines, held)


def repeats_body(document: Document, held: Held) -> bool:
    """Whether it is a copy under the same first line, with at most some headings of its own."""
    first, *rest = _lines(document) or [""]
    lines = [first, *(line for line in rest if not HEADING.match(line) or _FIGURE.search(line))]
    has_text = any(len(bare(unlinked(line))) >= _LEAST_TEXT for line in lines)
    return has_text and _is_copy(lines, held) and _has_files(document, held)


def _has_files(document: Document, held: Held) -> bool:
    return all(key_of(f"file {url}") in held.terms for url in files_of(document))


def is_page_of_site(target: str, url: str) -> bool:
    """Whether a link only leads on within the site. A file or another site is content."""
    return host_key(target) == host_key(url) and not _FILE.search(split(target).path)


def _is_copy(lines: list[str], held: Held) -> bool:
    navigation, before = 0, None
    for line in lines:
        text = bare(line)
        if crc32(text) not in held.lines:
            navigation += 1
            if navigation > _MOST_NAVIGATION or not _is_navigation(line, held):
                return False
            before = None
            continue
        is_label = "](" in line or (HEADING.match(line) and not _FIGURE.search(line))
        is_fact = len(text) <= _LONGEST_FACT and not is_label and bool(words_in(line))
        if is_fact and before is not None and _place(before, text) not in held.terms:
            return False
        before = text
    return True


def _is_part(lines: list[str], held: Held) -> bool:
    """A dated message may also have a few labels of its own, such as "Recipients"."""
    navigation, labels = 0, set[int]()
    is_message = _is_message(lines)
    for line, following in pairwise([*lines, ""]):
        text = bare(line)
        if crc32(text) in held.lines or (len(text) <= _LONGEST_FACT and _is_restated(line, held)):
            continue
        is_label = HEADING.match(line) or _TABLE_RULE.fullmatch(following)
        if _TABLE_RULE.fullmatch(line) or (is_label and _has_known_figures(line, held)):
            continue
        if is_message and _is_record(line, held):
            labels |= words_of(line) - held.terms
            continue
        navigation += 1
        if navigation > _MOST_NAVIGATION or not _is_navigation(line, held):
            return False
    return len(labels) <= _MOST_LABELS


def _is_message(lines: list[str]) -> bool:
    return any(map(TIMESTAMP.search, lines))


def _has_own_title(document: Document, lines: list[str], held: Held) -> bool:
    """Whether its title says more than the other's. "Message 7" and "Re: Tides" only name parts."""
    title = words_in(document.title)
    new = {word for word in title if key_of(f"in title {word}") not in held.terms}
    if new and key_of(f"label {' '.join(title)}") in held.terms:
        return True
    for heading in filter(None, map(HEADING.match, lines)):
        words = _plain(heading[2]).split()
        rest = [word for word in words if word not in new]
        is_named_after = key_of(f"name {' '.join(rest)}") in held.terms and {*rest} <= {*title}
        if is_named_after and len(words) - len(rest) <= _MOST_WORDS_OF_A_PART:
            return False
    return sum(not word.isdigit() for word in new) > any(map(str.isdigit, title))


def _is_record(line: str, held: Held) -> bool:
    """Whether each cell of the line is a single word, a link, or a time that the other has too."""
    cells = unlinked(line).split("|")
    return all(
        words_of(cell) <= held.terms if TIMESTAMP.search(cell) else _is_one_word(cell)
        for cell in cells
    )


def _is_one_word(cell: str) -> bool:
    return len(words_in(cell)) <= 1 and len(cell) <= _LONGEST_WORD and not _FIGURE.search(cell)


def _is_navigation(line: str, held: Held) -> bool:
    """Whether it is a link such as "Back to Coats", or a trail that ends in the page's name."""
    labels, rest = [label for label, _ in LINK.findall(IMAGE.sub("", line))], unlinked(line)
    if HEADING.match(line) or "](" not in line or not _has_known_figures(line, held):
        return False
    return not words_in(rest) or (len(labels) > 1 and _is_restated(rest, held))


def _is_imprint(line: str, held: Held) -> bool:
    text = bare(line)
    is_new = crc32(text) not in held.lines and len(text) <= 2 * _LONGEST_FACT
    return is_new and bool(_PRINTED.search(LINK.sub(r"\1", line)))


def _is_restated(line: str, held: Held) -> bool:
    return words_of(line) <= held.terms and _has_known_figures(line, held)


def _has_known_figures(line: str, held: Held) -> bool:
    figures = _FIGURE.findall(LINK.sub(r"\1", IMAGE.sub("", line)))
    return all(key_of(figure) in held.terms for figure in figures)


def _is_entry(document: Document, lines: list[str], held: Held) -> bool:
    """Whether the other document shows this one under its name, and has another name itself."""
    for name, is_in_title in _names(document, lines):
        kinds = ("label", "heading") if is_in_title else ("label",)
        is_shown = any(key_of(f"{kind} {name}") in held.terms for kind in kinds)
        if is_shown and key_of(f"name {name}") not in held.terms:
            return True
    return False


def _names(document: Document, lines: list[str]) -> Iterator[tuple[str, bool]]:
    """The headings that may be the page's own name, and whether its title has each."""
    title = _plain(document.title)
    for place, found in enumerate(filter(None, map(HEADING.match, lines))):
        targets = {url for _, url in LINK.findall(found[2])}
        is_high = len(found[1]) <= 2
        name, is_own = _plain(found[2]), not targets or (is_high and targets == {document.url})
        if name and is_own and (name in title or not place):
            yield name, name in title


def files_of(document: Document) -> Iterator[str]:
    """Its pictures, less those that only label a link to a page, and what it offers to download."""
    markdown = document.markdown
    for image in IMAGE.finditer(markdown):
        if markdown[image.start() - 1 : image.start()] != "[":
            yield image[1]
    for _, url in LINK.findall(IMAGE.sub("", markdown)):
        if not is_page_of_site(url, document.url):
            yield url


def _lines(document: Document) -> list[str]:
    return [line for line in document.markdown.split("\n") if bare(line)]


def _plain(text: str) -> str:
    return " ".join(words_in(LINK.sub(r"\1", text)))


def _place(before: bytes, line: bytes) -> int:
    return crc32(line, crc32(before))
