"""Make a Page of a Markdown text."""

from markdown_it import MarkdownIt

from hivecrawl.core.pages import Page
from hivecrawl.core.text import fenced, one_line, without_controls
from hivecrawl.core.urls.parts import is_web, resolve
from hivecrawl.extraction.text.markdown.blocks import Rewritten, rewrite
from hivecrawl.extraction.text.markdown.front_matter import split_front_matter

_MOST_PASSES = 5
_LONGEST_HEADING = 1000
_INLINE_PARSER = MarkdownIt("commonmark").enable("strikethrough")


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
