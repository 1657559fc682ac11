"""Read a Jupyter notebook into a Page of prose and fenced code."""

import json
import re
from collections.abc import Iterator
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

from hivecrawl.core.errors import UnreadableError
from hivecrawl.core.pages import ExtractOptions, Page
from hivecrawl.core.text import fenced, without_controls
from hivecrawl.extraction.office.writing import add_html, as_title, finished

_FORMULA = re.compile(r"\$\$[^$]+\$\$|\$(?!\s)[^$]+(?<!\s)\$(?!\d)")
_OBJECT = re.compile(r"<[^\n]*>")  # all that Python can print of a figure or widget


def read_notebook(body: bytes, url: str, content_type: str | None, _: ExtractOptions) -> Page:
    try:
        notebook = _mapping(json.loads(body))
    except (ValueError, RecursionError):
        raise UnreadableError("it is truncated or damaged: it is not JSON") from None
    sheets = _mappings(notebook.get("worksheets")) or [notebook]  # format 3 has worksheets
    if not any("cells" in sheet for sheet in sheets):
        raise UnreadableError("it is not a notebook: it has no cells")
    metadata = _mapping(notebook.get("metadata"))
    page = Page(url, "notebook", content_type, title=as_title(_text(metadata.get("title"))))
    language = _text(_mapping(metadata.get("language_info")).get("name"))
    language = language or _text(_mapping(metadata.get("kernelspec")).get("language"))
    cells = [cell for sheet in sheets for cell in _mappings(sheet.get("cells"))]
    return finished(page, [part for cell in cells for part in _parts(page, cell, language)])


def _parts(page: Page, cell: dict[str, Any], language: str) -> Iterator[str]:
    source = _text(cell.get("source") or cell.get("input"))
    match cell.get("cell_type"):
        case "markdown":
            yield add_html(page, _MARKDOWN.render(source))
        case "heading":
            level = cell["level"] if cell.get("level") in range(1, 7) else 1
            yield add_html(page, f"<h{level}>{escape(source)}</h{level}>")
        case "code":
            yield _code(source, _text(cell.get("language")) or language)
            yield from (_output(page, output) for output in _mappings(cell.get("outputs")))
        case _:
            yield _code(source, "")


def _output(page: Page, output: dict[str, Any]) -> str:
    if "ename" in output:
        return _code(f"{_text(output['ename'])}: {_text(output.get('evalue'))}", "text")
    data = _mapping(output.get("data"))
    if shown := next(filter(None, _rich_forms(page, data or output)), ""):
        return shown
    text = _text(output.get("text") or data.get("text/plain"))
    return "" if len(data) > 1 and _OBJECT.fullmatch(text) else _code(text, "text")


def _rich_forms(page: Page, data: dict[str, Any]) -> Iterator[str]:
    """Jupyter shows these in place of the plain text, which may be cut short or only a name."""
    if markdown := _text(data.get("text/markdown")):
        yield add_html(page, _MARKDOWN.render(markdown))
    if html := _text(data.get("text/html") or data.get("html")):  # format 3 has short names
        yield add_html(page, html)
    latex = _text(data.get("text/latex") or data.get("latex")).strip()
    if _FORMULA.fullmatch(latex):
        yield add_html(page, f'<p><span class="math">{escape(latex)}</span></p>')
    yield _code(latex, "latex")
    if "application/json" in data:
        yield _code(_text(json.dumps(data["application/json"], ensure_ascii=False)), "json")


def _code(text: str, language: str) -> str:
    name = language.lower() if re.fullmatch(r"[\w+#.-]+", language) else ""
    return fenced(text.strip("\n").rstrip(), name) if text.strip() else ""


def _text(value: object) -> str:
    lines = value if isinstance(value, list) else [value]
    return without_controls("".join(line for line in lines if isinstance(line, str)))


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _mappings(value: object) -> list[dict[str, Any]]:
    return list(map(_mapping, value)) if isinstance(value, list) else []


def _formula(state: StateInline, silent: bool) -> bool:
    """Jupyter takes TeX out before it reads the Markdown, whose escapes would spoil it."""
    found = _FORMULA.match(state.src, state.pos, state.posMax)
    if found and not silent:
        state.push("html_inline", "", 0).content = f'<span class="math">{escape(found[0])}</span>'
    state.pos = found.end() if found else state.pos
    return bool(found)


_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_MARKDOWN.inline.ruler.before("escape", "formula", _formula)
