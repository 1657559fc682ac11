"""Rewrite the links and raw HTML in one block of Markdown.

A parser's tokens do not say where in the source they were, so the block is scanned here. What
looks like a link or a tag and cannot be read as one is escaped, so that no parser will make it one.
"""

import html
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping

from markdown_it.common.utils import normalizeReference, unescapeAll

from hivecrawl.core.pages import Hop, Link
from hivecrawl.core.text import escape_inline, one_line
from hivecrawl.core.urls.parts import resolve, without_credentials

TAG = re.compile(
    r"<(?P<slash>/?)(?P<name>[A-Za-z][A-Za-z0-9-]*+)"
    r"""(?P<attributes>(?:[\s/]++[\w:.@-]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s<>"']++))?+)*+)"""
    r"[\s/]*+>"
)
_ATTRIBUTE = re.compile(r"""([\w:.@-]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+)))?""")

INERT = re.compile(
    r"a|abbr|b|blockquote|br|caption|center|cite|code|dd|del|details|dfn|div|dl|dt|em|figcaption"
    r"|figure|h[1-6]|hr|i|ins|kbd|li|mark|ol|p|pre|q|rp|rt|ruby|s|samp|section|small|span|strike"
    r"|strong|sub|summary|sup|table|tbody|td|tfoot|th|thead|tr|tt|u|ul|var|wbr"
)
# Elements whose content is not for reading either.
OPAQUE = frozenset(("script", "style", "iframe", "object", "svg", "template", "applet", "noscript"))
_WRAPPERS = re.compile(r"picture|video|audio|font|form|button")
_OTHER_HTML = re.compile(
    r"address|area|article|aside|base|bd[io]|big|body|canvas|col|colgroup|data|datalist|dialog"
    r"|embed|fieldset|footer|frame|frameset|head|header|hgroup|html|img|input|label|legend|link"
    r"|main|map|marquee|math|menu|meta|meter|nav|nobr|optgroup|option|output|param|progress|select"
    r"|slot|source|textarea|time|title|track"
)
_INERT_ATTRIBUTE = re.compile(r"align|colspan|rowspan|id|name|open|start|title|lang|dir|class|href")

_ACTIVE_SCHEMES = ("javascript:", "vbscript:", "data:", "blob:")
_IGNORED_BY_BROWSERS = re.compile(r"[\x00-\x20\x7f-\xa0\ufffd\\]")
_OVERLONG_ENTITY = re.compile(r"&#\d{100}")
_SYNTAX = re.compile(r"[\s<>`\\|\"\[\]]|&(?=#?\w{1,32};)")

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


# Which raw HTML may stay in a Markdown file.


def is_markup(tag: re.Match[str]) -> bool:
    """Whether a tag that is not inert is HTML's own. Any other may hold what the author says.

    Bare, most of HTML's names also serve as placeholders: `git show <object>`.
    """
    name = tag["name"].lower()
    is_bare = not tag["slash"] and "=" not in tag["attributes"]
    is_html = name in OPAQUE or _OTHER_HTML.fullmatch(name)
    return bool(_WRAPPERS.fullmatch(name) or (is_html and not is_bare))


def attributes_of(tag: re.Match[str]) -> dict[str, str | None]:
    attributes: dict[str, str | None] = {}
    for found in _ATTRIBUTE.finditer(tag["attributes"]):
        value = next((value for value in found.groups()[1:] if value is not None), None)
        # Python refuses to convert a number of thousands of digits.
        decoded = value and html.unescape(re.sub(r"&#\d{100,}", "", value))
        attributes.setdefault(found[1].lower(), decoded)
    return attributes


def inert_tag(tag: re.Match[str], attributes: dict[str, str | None]) -> str:
    """The tag written anew, so that a browser cannot read it otherwise than it was read here."""
    kept = "".join(
        f" {name}" if value is None else f' {name}="{_quoted(value)}"'
        for name, value in attributes.items()
        if _INERT_ATTRIBUTE.fullmatch(name) and not tag["slash"]
    )
    ending = "" if tag["slash"] else next((e for e in (" /", "/") if tag[0].endswith(f"{e}>")), "")
    return f"<{tag['slash']}{tag['name']}{kept}{ending}>"


def _quoted(value: str) -> str:
    flat = re.sub(r"[\s\x00-\x1f\x7f-\x9f]", " ", value)
    return re.sub(r"[`|\]]", lambda found: f"&#{ord(found[0])};", html.escape(flat))


# Where a link in a Markdown file may lead.


def target(base: str, href: str) -> str | None:
    """The absolute URL, or None for one that runs code or reads the reader's own files."""
    if _OVERLONG_ENTITY.search(href):
        return None
    # Some renderers decode entities a second time.
    if _IGNORED_BY_BROWSERS.sub("", html.unescape(href)).lower().startswith(_ACTIVE_SCHEMES):
        return None
    url = resolve(base, href)
    if url is None:
        return href
    if url.startswith(_ACTIVE_SCHEMES) or (url.startswith("file:") and base[:5] != "file:"):
        return None
    return without_credentials(url)


def as_destination(url: str) -> str:
    """The URL as it can stand in a link's parentheses."""
    written = _SYNTAX.sub(_encoded, url)
    if re.fullmatch(r"[^()]*+(?:\([^()]*+\)[^()]*+)*+", written):
        return written or "<>"
    return written.replace("(", "\\(").replace(")", "\\)")


def _encoded(found: re.Match[str]) -> str:
    if found[0] in "&[]":  # these mean something in a URL, which percent signs would change
        return f"\\{found[0]}"
    return "".join(f"%{byte:02X}" for byte in found[0].encode())


# Rewrite the links and raw HTML in one block of Markdown.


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
