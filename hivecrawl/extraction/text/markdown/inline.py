"""Rewrite the links and raw HTML in one block of Markdown.

A parser's tokens do not say where in the source they were, so the block is scanned here. What
looks like a link or a tag and cannot be read as one is escaped, so that no parser will make it one.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping

from markdown_it.common.utils import normalizeReference, unescapeAll

from hivecrawl.core.pages import Hop, Link
from hivecrawl.core.text import escape_inline, one_line
from hivecrawl.extraction.text.markdown.tags import (
    INERT,
    OPAQUE,
    TAG,
    attributes_of,
    inert_tag,
    is_markup,
)
from hivecrawl.extraction.text.markdown.targets import as_destination, target

_LONGEST_LABEL = 999
_MARK = re.compile(r"\\[!-/:-@\[-`{-~]|`+|!?\[|\]|<")
_MARK_IN_HTML = re.compile(r"!?\[|\]|<")  # no escapes and no code spans there
_BACKTICKS = re.compile(r"`+")
_AUTOLINK = re.compile(
    r"<(?:([A-Za-z][\w+.-]{1,31}:[^\s<>]*+)|[\w.+-]++@[A-Za-z\d.-]++)>", re.ASCII
)
_IN_URL = r"[^\s()\\]++|\\\S"
_DESTINATION = re.compile(
    rf"\(\s*+(?:<(?P<pointed>(?:[^<>\n\\]|\\.)*+)>"
    rf"|(?!<)(?P<bare>(?:{_IN_URL}|\((?:{_IN_URL}|\((?:{_IN_URL})*+\))*+\))*+))"
    r"""(?:\s++(?P<title>"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|\((?:[^()\\]|\\.)*+\)))?\s*+\)"""
)
_TAG_START = re.compile(r"<[A-Za-z/!?]")
_COMPARISON = re.compile(r"<[a-z](?: +\w+)+ *>")  # as in a<b and c>d


def quoted_title(title: str) -> str:
    return '"' + re.sub(r'["\\`<|\]]', r"\\\g<0>", one_line(title)) + '"'


class InlineRewriter:
    """Rewrites one block, and gathers its links."""

    def __init__(self, text: str, base: str, references: Mapping[str, str], is_html: bool) -> None:
        self.links: list[Link] = []
        self.is_reshaped = False  # something was removed, so what is left may parse otherwise
        self._text, self._base, self._references, self._is_html = text, base, references, is_html
        self._out: list[str] = []
        self._brackets: list[tuple[int, int, Hop]] = []  # place in the output, in the text, kind
        self._image_end = -1
        self._unclosed: set[str] = set()
        self._backticks: defaultdict[int, list[int]] = defaultdict(list)
        for run in _BACKTICKS.finditer(text):
            self._backticks[len(run[0])].append(run.end())

    def rewrite(self) -> str:
        marks, at = _MARK_IN_HTML if self._is_html else _MARK, 0
        while mark := marks.search(self._text, at):
            self._out.append(self._text[at : mark.start()])
            written, at = self._read(mark)
            self._out.append(written)
        return "".join(self._out) + self._text[at:]

    def _read(self, mark: re.Match[str]) -> tuple[str, int]:
        """What to write for the construct that starts here, and where it ends."""
        match mark[0][0]:
            case "`":
                ends = self._backticks[len(mark[0])]
                closer = bisect_right(ends, mark.end())
                end = ends[closer] if closer < len(ends) else mark.end()
                return self._text[mark.start() : end], end
            case "<":
                return self._angle(mark.start())
            case "]":
                return self._closing_bracket(mark.end())
            case "[" | "!":
                is_image = mark[0] == "![" or mark.start() == self._image_end
                hop = Hop.EMBED if is_image else Hop.LINK
                self._brackets.append((len(self._out), mark.end(), hop))
        return mark[0], mark.end()

    def _closing_bracket(self, end: int) -> tuple[str, int]:
        opener = self._brackets.pop() if self._brackets else None
        if not self._text.startswith("(", end):
            if opener:
                self._note_reference(opener[1], end, opener[2])
            return "]", end
        found = _DESTINATION.match(self._text, end)
        if not (found and opener):
            return "]&#40;" if self._is_html else "]\\(", end + 1
        url = target(self._base, unescapeAll(found["pointed"] or found["bare"] or ""))
        if url is None:
            self._out[opener[0]] = ""
            self.is_reshaped = True
            return "", found.end()
        if self._is_html:  # where it is only text
            return "]", end
        self.links.append(Link(url, opener[2], True))
        title = f" {quoted_title(unescapeAll(found['title'][1:-1]))}" if found["title"] else ""
        self.is_reshaped |= "\n" in found[0]
        return f"]({as_destination(url)}{title})", found.end()

    def _note_reference(self, start: int, end: int, hop: Hop) -> None:
        if hop is Hop.EMBED:
            self._image_end = end
        if self._references and end - start <= _LONGEST_LABEL:
            url = self._references.get(normalizeReference(self._text[start : end - 1]))
            if url:
                self.links.append(Link(url, hop, True))

    def _angle(self, start: int) -> tuple[str, int]:
        text = self._text
        if not self._is_html and (autolink := _AUTOLINK.match(text, start)):
            return self._autolink(autolink)
        if text.startswith("<!--", start) and (end := self._find("-->", start + 2)):
            return self._removed(end)
        if tag := TAG.match(text, start):
            return self._tag(tag)
        return self._escaped(start) if _TAG_START.match(text, start) else ("<", start + 1)

    def _autolink(self, autolink: re.Match[str]) -> tuple[str, int]:
        if not autolink[1]:
            return autolink[0], autolink.end()
        url = target(self._base, autolink[1])
        if url is None:
            return self._removed(autolink.end())
        if "`" in autolink[0]:
            return self._escaped(autolink.start())
        self.links.append(Link(url, Hop.LINK, True))
        return autolink[0], autolink.end()

    def _tag(self, tag: re.Match[str]) -> tuple[str, int]:
        name, attributes = tag["name"].lower(), attributes_of(tag)
        if INERT.fullmatch(name) and not _COMPARISON.fullmatch(tag[0]):
            href = attributes.pop("href", None)
            if name == "a" and href and (url := target(self._base, href)):
                attributes["href"] = url
                self.links.append(Link(url, Hop.LINK, True))
            written = inert_tag(tag, attributes)
            self.is_reshaped |= written != tag[0]
            return written, tag.end()
        if name == "img" and (src := attributes.get("src")) and (url := target(self._base, src)):
            self.is_reshaped = True
            alt = re.sub(r"[\[\]|]", " ", one_line(attributes.get("alt") or ""))
            return f"![{escape_inline(alt)}]({as_destination(url)})", tag.end()
        if name in OPAQUE and not tag["slash"] and (end := self._find(rf"</{name}\s*>", tag.end())):
            return self._removed(end)
        if is_markup(tag):
            return self._removed(tag.end())
        return self._escaped(tag.start())  # List<String>, <path/to/file>, <Badge text="Beta"/>

    def _find(self, closer: str, start: int) -> int | None:
        """Where a closer ends. One that is missing is looked for only once."""
        if closer not in self._unclosed:
            if found := re.compile(closer, re.IGNORECASE).search(self._text, start):
                return found.end()
            self._unclosed.add(closer)
        return None

    def _removed(self, end: int) -> tuple[str, int]:
        self.is_reshaped = True
        return "", end

    def _escaped(self, start: int) -> tuple[str, int]:
        self.is_reshaped = True
        return "&lt;" if self._is_html else "\\<", start + 1
