"""Turn HTML text into the tree that a browser would build, within limits."""

import re
from collections import Counter

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from hivecrawl.core import limits
from hivecrawl.core.errors import UnreadableError
from hivecrawl.extraction.html.patterns import lazy_pattern
from hivecrawl.extraction.html.tags import BLOCKS, VOID

MAX_DEPTH = 10_000  # the parser's time grows with its square
MAX_REOPENED = 1_000_000  # elements that the parser makes for text styles left open

_FEW_TAGS = 2000  # half as styles and half as blocks, they make no more than MAX_REOPENED
_FEW_UNCLOSED = 1000
_NEVER_OPEN = (b"<!--", b"<img ", b"<input ", b"<link ", b"<source ", b"<br>")
_VOID_OPENINGS = tuple(f"<{name} " for name in VOID)
_HARMLESS_TAGS = 3 * MAX_DEPTH
_TAG = lazy_pattern(r"<(/?)([a-zA-Z][^\s/<>]*+)([^<>]*+)>")
_RAW_TEXT = re.compile(r"<(script|style)\b.*?(?:</\1|\Z)|<!--.*?(?:-->|\Z)", re.I | re.S)
_SELF_CLOSED = re.compile(r"<([a-zA-Z][\w:-]*+)(\s[^<>]*+)(?<=/)>|<([a-zA-Z][\w:-]*+)/>")
_SELF_CLOSED_RAW = re.compile(r"<(script|title|textarea|style)(\s[^<>]*+|/)(?<=/)>")
# Left open, a frame swallows the rest of the page. In <noscript>, no browser would show that.
_OPEN_FRAME = re.compile(r"(<iframe\b[^<>]*+>)(?:(?<=/>)|(?=\s*+</noscript>))")
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.S)
_END_IS_OPTIONAL = frozenset(["p", "li", "dt", "dd", "td", "th", "tr", "option", "a"])
_STYLES = frozenset(["b", "big", "code", "em", "font", "i", "s", "small", "strong", "tt", "u"])


def check_size(body: bytes) -> None:
    """A tree takes many times the memory of its tags, so they are counted first."""
    if len(body) <= len(b"<a ") * limits.ANCHORS_ON_A_PAGE:
        return
    if body.count(b"<a ") + body.count(b"<A ") > limits.ANCHORS_ON_A_PAGE:
        raise UnreadableError(f"it has more than the limit of {limits.ANCHORS_ON_A_PAGE:,} links")
    if body.count(b"<") > limits.TAGS_ON_A_PAGE:
        raise UnreadableError(f"it has more than the limit of {limits.TAGS_ON_A_PAGE:,} tags")


def parse(text: str, content_type: str | None = None) -> LexborHTMLParser:
    is_xml = "xml" in (content_type or "").lower()
    if is_xml and "<![CDATA[" in text:
        text = _CDATA.sub(lambda found: found[1].replace("&", "&amp;").replace("<", "&lt;"), text)
    if is_xml or text[:100].lstrip("\ufeff \r\n").startswith("<?xml"):
        text = _with_end_tags(text)
    elif "xhtml" in text[:1000].lower():
        text = _SELF_CLOSED_RAW.sub(_expanded, text)  # left open, these would swallow the page
    text = _OPEN_FRAME.sub(r"\1</iframe>", text)
    source = text.encode(errors="ignore")  # as the parser would; bytes are quicker to count in
    if _may_nest_too_deep(source):
        _check_nesting(text)
    return LexborHTMLParser(source, options=LexborDocumentOptions.WO_EVENTS)


def _may_nest_too_deep(source: bytes) -> bool:
    tags = source.count(b"<")
    if not _FEW_TAGS < tags <= _HARMLESS_TAGS:
        return tags > _HARMLESS_TAGS
    unclosed = tags - 2 * source.count(b"</")
    if unclosed > _FEW_UNCLOSED:
        unclosed -= sum(map(source.count, _NEVER_OPEN))
    return unclosed > _FEW_UNCLOSED


def _with_end_tags(text: str) -> str:
    """Only the tags that close themselves are looked at, as they are few."""
    *pieces, rest = text.split("/>")
    ended: list[str] = []
    for piece in pieces:
        tag = max(piece.rfind("<"), 0)
        if piece.startswith(_VOID_OPENINGS, tag):
            ended += (piece, "/>")
        else:
            ended += (piece[:tag], _SELF_CLOSED.sub(_expanded, f"{piece[tag:]}/>"))
    return "".join([*ended, rest])


def _expanded(tag: re.Match[str]) -> str:
    name = tag[1] or tag[3]
    return tag[0] if name.lower() in VOID else f"{tag[0][:-2]}></{name}>"


def _check_nesting(text: str) -> None:
    """Estimate the depth from the tags alone, in linear time."""
    stack: list[str] = []
    open_count: Counter[str] = Counter()
    styles: list[str] = []  # the parser opens these again in every block until they are closed
    reopened = 0
    for tag in _TAG.finditer(_RAW_TEXT.sub("", text)):
        closing, name = tag[1], tag[2].lower()
        if closing:
            if name in _STYLES and styles:
                styles.pop()
            while open_count[name]:
                open_count[closed := stack.pop()] -= 1
                if closed == name:
                    break
        elif name not in VOID and (name in BLOCKS or not tag[3].endswith("/")):
            while name in _END_IS_OPTIONAL and open_count[name] and _closes_itself(stack[-1]):
                open_count[stack.pop()] -= 1
            stack.append(name)
            open_count[name] += 1
            if name in _STYLES and tag[3] and tag[0] not in styles[-20:]:
                styles.append(tag[0])
            if len(stack) > MAX_DEPTH:
                raise UnreadableError(f"elements nest more than {MAX_DEPTH:,} deep")
            if name in ("td", "th"):
                styles.clear()
            reopened += len(styles) if name in BLOCKS else 0
            if reopened > MAX_REOPENED:
                raise UnreadableError(f"unclosed text styles make over {MAX_REOPENED:,} elements")


def _closes_itself(name: str) -> bool:
    return name in _END_IS_OPTIONAL or name not in BLOCKS
