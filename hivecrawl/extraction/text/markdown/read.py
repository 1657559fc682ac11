"""Make a Page of a Markdown text, which is rewritten block by block with its code left alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate

from markdown_it import MarkdownIt
from markdown_it.token import Token

from hivecrawl.core.pages import Link, Page
from hivecrawl.core.text import fenced, one_line, without_controls
from hivecrawl.core.urls.parts import is_web, resolve
from hivecrawl.extraction.text.markdown.front_matter import split_front_matter
from hivecrawl.extraction.text.markdown.inline import (
    InlineRewriter,
    as_destination,
    quoted_title,
    target,
)

_CELL = re.compile(r"(?:[^|\\]++|\\++\|?)++|\|")
_HAS_MARKUP = re.compile(r"[<\]]")
_LABEL = re.compile(r"\[(?:[^\]\\]|\\.)*+\]:", re.DOTALL)
_LEAVES = ("fence", "code_block", "html_block", "definition", "tr_open")
_PROSE = ("paragraph_open", "heading_open")

_MOST_PASSES = 5
_LONGEST_HEADING = 1000
_INLINE_PARSER = MarkdownIt("commonmark").enable("strikethrough")


# Rewrite a Markdown text block by block, and leave its code alone.


class _BlockParser(MarkdownIt):
    """Gives every definition as it was written, so that the unsafe ones can be taken out."""

    def validateLink(self, url: str) -> bool:
        return True

    def normalizeLink(self, url: str) -> str:
        return url


_PARSER = _BlockParser("commonmark", {"inline_definitions": True, "maxNesting": 50})
_PARSER.enable("table").disable(["inline", "text_join"])


@dataclass
class Rewritten:
    markdown: str = ""
    links: list[Link] = field(default_factory=list)
    headings: list[tuple[str, str]] = field(default_factory=list)  # tag and Markdown source
    is_reshaped: bool = False


def rewrite(text: str, base: str) -> Rewritten:
    tokens = _PARSER.parse(text)
    result = Rewritten()
    for at, token in enumerate(tokens):
        if token.type == "heading_open":
            result.headings.append((token.tag, tokens[at + 1].content))
    definitions = (token.meta for token in reversed(tokens) if token.type == "definition")
    references = {
        meta["id"]: url
        for meta in definitions
        if not meta["id"].startswith("^") and (url := target(base, meta["url"]))
    }

    def rewrite_inline(source: str, is_html: bool) -> str:
        if not _HAS_MARKUP.search(source):
            return source
        rewriter = InlineRewriter(source, base, references, is_html)
        written = rewriter.rewrite()
        result.links += rewriter.links
        result.is_reshaped |= rewriter.is_reshaped
        return written

    pieces = []
    for source, leaf in _regions(text, tokens):
        if leaf is None or leaf.type == "html_block":
            pieces.append(rewrite_inline(source, is_html=True))
        elif leaf.type in _PROSE:
            pieces.append(rewrite_inline(source, is_html=False))
        elif leaf.type == "tr_open":
            pieces += (rewrite_inline(cell, is_html=False) for cell in _CELL.findall(source))
        elif leaf.type == "definition":
            pieces.append(_definition(source, leaf, base))
            result.is_reshaped |= "]:" not in pieces[-1] or source.count("\n") > 1
        else:
            pieces.append(source)
    result.markdown = "".join(pieces)
    return result


def _regions(text: str, tokens: list[Token]) -> Iterator[tuple[str, Token | None]]:
    """The whole text in order. What lies between blocks, or too deep to parse, has no token."""
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    done = 0
    for token in tokens:
        if token.map and (token.type in _LEAVES or token.type in _PROSE):
            start, end = starts[token.map[0]], starts[token.map[1]]
            yield text[done:start], None
            yield text[start:end], token
            done = end
    yield text[done:], None


def _definition(source: str, token: Token, base: str) -> str:
    label = _LABEL.search(source)
    url = target(base, token.meta["url"])
    if url is None or label is None:
        return source[: source.index("[")].rstrip() + "\n"
    if token.meta["id"].startswith("^") and "<" not in source and "](" not in source:
        return source  # a footnote of one word
    title = f" {quoted_title(token.meta['title'])}" if token.meta["title"] else ""
    return f"{source[: label.end()]} {as_destination(url)}{title}\n"


# Make a Page of a Markdown text.


def read_source(text: str, url: str, content_type: str | None) -> Page:
    metadata, body = split_front_matter(without_controls(text))
    if "canonical" in metadata:
        canonical = resolve(url, metadata["canonical"])
        metadata["canonical"] = canonical if canonical and is_web(canonical) else None
    result = _made_safe(body, url)
    return Page(
        url,
        "markdown",
        content_type,
        title=metadata.pop("title", "") or _title(result.headings),
        markdown=result.markdown.lstrip("\n").rstrip(),
        links=[link for link in result.links if ":" in link.url and resolve(url, link.url)],
        metadata=metadata,
    )


def _made_safe(text: str, url: str) -> Rewritten:
    """Taking a tag out can bring another together, so go on until nothing is taken out."""
    for _ in range(_MOST_PASSES):
        result = rewrite(text, url)
        if not result.is_reshaped:
            return result
        text = result.markdown
    return Rewritten(fenced(text.strip("\n"), "markdown"))


def _title(headings: list[tuple[str, str]]) -> str:
    """The first of the highest headings, as it reads."""
    _, source = min(headings, key=lambda heading: heading[0], default=("", ""))
    tokens = _INLINE_PARSER.parseInline(source[:_LONGEST_HEADING])[0].children or []
    shown = [token for token in tokens if token.type in ("text", "code_inline", "softbreak")]
    return one_line("".join(" " if t.type == "softbreak" else t.content for t in shown))
