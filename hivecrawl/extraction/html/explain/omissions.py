"""A page's few largest omissions, each with the flags that would bring it back."""

import shlex
from collections import defaultdict

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.core.omissions import Omission, OmissionReport, Why
from hivecrawl.core.pages import ExtractOptions, Page
from hivecrawl.core.site_template import Template, without_boilerplate
from hivecrawl.core.text import one_line
from hivecrawl.extraction.html.explain.causes import Causes, Piece
from hivecrawl.extraction.html.explain.selectors import Places
from hivecrawl.extraction.html.parse import parse
from hivecrawl.extraction.html.read import Reading
from hivecrawl.extraction.html.select.outline import size_of

MOST_OMISSIONS = 8
LONGEST_TEXT = 300
_MOST_ROOTS = 4
_SENTENCE = 60  # characters in a row, outside links
_LEAST_LOST = 300  # characters of such sentences
_TIMES_KEPT = 3
_INTENDED = (Why.HIDDEN, Why.CONTROL, Why.COMMENTS, Why.TEMPLATE, Why.METADATA)


class _PlacedReading(Reading):
    def note_served(self, tree: LexborHTMLParser, text: str) -> None:
        self.places = Places(tree, parse(text, self._content_type))


def explain_html(
    body: bytes,
    url: str,
    content_type: str | None,
    options: ExtractOptions,
    template: Template | None = None,
) -> tuple[Page, OmissionReport]:
    """Read a page as a crawl does, and report what was left out of it."""
    reading = _PlacedReading(body, url, content_type, options._replace(finds_edges=bool(template)))
    page, _ = without_boilerplate(reading.page(), template)
    sides = zip(reading.edges, (page.above, page.below), strict=True)
    by_template = {e.node_id for edges, lines in sides for e in edges if e.markdown not in lines}
    pieces = list(Causes(reading, by_template).pieces())
    kept = [piece for piece in pieces if piece.why is None]
    lost = [piece for piece in pieces if piece.why]
    omissions = _Omissions(reading, options, kept).of(lost)
    size = len(_text(kept))
    shown = size + sum(each.size for each in omissions if each.cause != Why.HIDDEN)
    if rest := sum(each.size for each in omissions[MOST_OMISSIONS:]):
        omissions[MOST_OMISSIONS:] = [Omission(Why.REST.value, "", "", rest, "")]
    return page, OmissionReport(url, size, shown, _is_thin(kept, lost), omissions)


def _text(pieces: list[Piece]) -> str:
    return one_line("".join(piece.text for piece in pieces))


def _is_thin(kept: list[Piece], lost: list[Piece]) -> bool:
    """Whether only headings were kept, or far less than was lost in sentences outside links."""
    if all(piece.context.is_heading for piece in kept):
        return True
    sizes = (
        size_of(one_line(piece.text))
        for piece in lost
        if not (piece.why in _INTENDED or piece.context.is_link or piece.context.dropped)
    )
    prose = sum(size for size in sizes if size >= _SENTENCE)
    return prose > max(_TIMES_KEPT * size_of(_text(kept)), _LEAST_LOST)


class _Omissions:
    def __init__(self, reading: _PlacedReading, options: ExtractOptions, kept: list[Piece]) -> None:
        self._places = reading.places
        self._around_kept: set[int] = set()
        for piece in kept:
            node: LexborNode | None = piece.node
            while node is not None and node.mem_id not in self._around_kept:
                self._around_kept.add(node.mem_id)
                node = node.parent
        self._tops: dict[int, LexborNode] = {}
        if options.content_selector and reading.named.content():
            self._content = [options.content_selector]
        else:
            self._content = self._content_places(reading, kept)

    def of(self, lost: list[Piece]) -> list[Omission]:
        """The omissions, largest first. Parts with the same cause, place and advice are one."""
        groups: dict[tuple[str, str, str], list[Piece]] = defaultdict(list)
        advice: dict[tuple[object, ...], str] = {}
        last = None
        for piece in lost:
            context = piece.context
            part = context.noise[-1] if context.noise else context.dropped or context.boilerplate
            part = part or self._top(piece.node)
            if (case := (piece.why, part.mem_id, bool(context.dropped))) not in advice:
                advice[case] = self._advice(piece, part)
            spaced = piece if case == last else piece._replace(text=f" {piece.text}")
            groups[str(piece.why), self._places.of(part), advice[case]].append(spaced)
            last = case
        found = []
        for (cause, place, flags), pieces in groups.items():
            if any(map(str.isalnum, text := _text(pieces))):
                start = text if len(text) <= LONGEST_TEXT else f"{text[: LONGEST_TEXT - 1]}…"
                found.append(Omission(cause, place, start, len(text), flags))
        return sorted(found, key=lambda omission: -omission.size)

    def _advice(self, piece: Piece, part: LexborNode) -> str:
        if piece.why == Why.TEMPLATE:
            return "--no-learn"
        noise = piece.context.noise
        if not all(map(self._places.was_served, noise)):
            return "No flag brings it back."
        # Hidden text and controls stay out of a match, unless they match too.
        wanted = dict.fromkeys([*self._content, *map(self._places.of, noise or [part])])
        flag = f"--content-selector {shlex.quote(', '.join(wanted))}"
        return f"--drop-selector '' {flag}" if piece.context.dropped else flag

    def _top(self, node: LexborNode) -> LexborNode:
        """The largest part around it of which nothing was kept."""
        path = []
        while node.mem_id not in self._tops:
            path.append(node.mem_id)
            parent = node.parent
            if parent is None or parent.mem_id in self._around_kept or parent.tag == "body":
                break
            node = parent
        top = self._tops.get(node.mem_id, node)
        self._tops |= dict.fromkeys(path, top)
        return top

    def _content_places(self, reading: Reading, kept: list[Piece]) -> list[str]:
        """Selectors for what is kept now, since a user's selector replaces the whole selection."""
        roots = reading.selection.roots
        if not kept:
            return []
        if reading.selection.is_guessed or len(roots) > _MOST_ROOTS:
            roots = [_common_ancestor(kept[0].node, kept[-1].node)]
        return list(dict.fromkeys(map(self._places.of, roots)))


def _common_ancestor(first: LexborNode, last: LexborNode) -> LexborNode:
    above_first = {first.mem_id}
    while (parent := first.parent) is not None:
        above_first.add((first := parent).mem_id)
    while last.mem_id not in above_first and (parent := last.parent) is not None:
        last = parent
    return last
