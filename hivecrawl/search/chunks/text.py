"""A chunk as a model should read it: its heading trail, then its Markdown without link targets."""

import re
from collections.abc import Iterator
from html import unescape

from markdown_it import MarkdownIt

_BLOCKS = MarkdownIt("commonmark").enable("table").disable(["inline", "text_join", "reference"])
_MAY_HAVE_CODE_BLOCK = re.compile(r"```|~~~|    |\t")
_CODE_SPAN = r"(?P<ticks>`++)(?:(?:[^`\n]++|\n(?![ >]*\n)|(?!(?P=ticks)(?!`))`++)*+(?P=ticks))?"
_PLAIN = r"\\.|[^\s()\\]"
_ADDRESS = rf"<[^<>\n]*+>|(?:{_PLAIN}|\((?:{_PLAIN}|\((?:{_PLAIN})*+\))*+\))*+"
_TITLE = r"""(?:\s+(?:"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'))?"""
_MARK = re.compile(
    rf"(?=[\\`!\[\]\n])(?:\\.|{_CODE_SPAN}|(?P<gap>\n\n)|(?P<opening>!?\[)"
    rf"|(?P<closing>\](?P<target>\((?:{_ADDRESS}){_TITLE}\))?))"
)
_DEFINITION = re.compile(rf"^\[(?!\^)[^\[\]\n]++\]: ++[^\s/#]*+[/#]\S*+{_TITLE}$\n?", re.MULTILINE)
_HEADING = re.compile(r"#{1,6} (.*)\n*")


def text_of(trail: list[str], markdown: str) -> str:
    """Headings that open the chunk are left out where the trail has them."""
    body, names = without_targets(markdown), set(map(_key, trail))
    while (heading := _HEADING.match(body)) and _key(heading[1]) in names:
        names.remove(_key(heading[1]))
        body = body[heading.end() :]
    return "\n\n".join(filter(None, [" > ".join(trail), body.rstrip("\n")]))


def trail_of(title: str, headings: list[str]) -> list[str]:
    is_repeated = not title or (headings and _key(headings[0]) == _key(title))
    return headings if is_repeated else [title, *headings]


def without_targets(markdown: str) -> str:
    """A link leaves its label, and an image its description. Code stays as it is."""
    if "](" not in markdown and "]: " not in markdown:
        return markdown
    return "".join(text if is_code else _labels(text) for is_code, text in _stretches(markdown))


def _stretches(markdown: str) -> Iterator[tuple[bool, str]]:
    """Code blocks, at any depth, and what lies between them."""
    lines, done = re.split(r"(?<=\n)", markdown), 0
    for token in _BLOCKS.parse(markdown) if _MAY_HAVE_CODE_BLOCK.search(markdown) else ():
        if token.map and token.type in ("fence", "code_block"):
            start, end = token.map
            yield False, "".join(lines[done:start])
            yield True, "".join(lines[start:end])
            done = end
    yield False, "".join(lines[done:])


def _labels(prose: str) -> str:
    prose = _DEFINITION.sub("", prose)
    parts: list[str] = []
    openings: list[int] = []  # the places in `parts` of brackets that are still open
    done = 0
    for mark in _MARK.finditer(prose):
        parts += prose[done : mark.start()], mark[0]
        done = mark.end()
        if mark["gap"]:
            openings.clear()
        elif mark["opening"]:
            openings.append(len(parts) - 1)
        elif mark["closing"] and openings:
            opening = openings.pop()
            if mark["target"]:
                parts[opening] = parts[-1] = ""
    return "".join(parts) + prose[done:]


def _key(text: str) -> str:
    """Less Markdown's own marks. Other signs tell names apart: C and C++, 1.10 and 11.0."""
    return re.sub(r"[\s\\`*_~]", "", unescape(text)) or text
