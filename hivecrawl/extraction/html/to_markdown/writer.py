"""Walk the chosen nodes of a page and write them as Markdown."""

import re
from collections.abc import Callable
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from hivecrawl.core.text import fenced, one_line, squeeze
from hivecrawl.extraction.html.code_languages import language_of
from hivecrawl.extraction.html.tags import (
    BLOCKS,
    CODE_BLOCKS,
    HEADINGS,
    NEVER_TEXT,
    SIGNATURE,
)
from hivecrawl.extraction.html.to_markdown import blocks, images, tables
from hivecrawl.extraction.html.to_markdown.anchors import anchor_of
from hivecrawl.extraction.html.to_markdown.code import code_of
from hivecrawl.extraction.html.to_markdown.escaping import destination, escape
from hivecrawl.extraction.html.to_markdown.formulas import FORMULAS, formula_of
from hivecrawl.extraction.html.to_markdown.inline import (
    ATOM,
    BREAK,
    CODE,
    EMPHASIS,
    STRONG,
    STRUCK,
    Paragraph,
    Style,
    as_block,
)
from hivecrawl.extraction.html.to_markdown.list_labels import label_of, numbering_of
from hivecrawl.extraction.html.to_markdown.superscripts import script_of

MAX_NESTING = 32  # lists, quotes and tables; what lies deeper is written as paragraphs

_STYLES = {"em": EMPHASIS, "i": EMPHASIS, "strong": STRONG, "b": STRONG}
_STYLES |= {"del": STRUCK, "s": STRUCK, "strike": STRUCK}
_PERMALINK_SIGNS = frozenset(["¶", "#", "§", "🔗", "↩", "↩︎", "⚓︎", "⚓", "◆"])
_SIGNS_IN_PROSE = ("#", "§")
_CLOSING_HASHES = re.compile(r"(?<![^ ])#+$")


Finder = Callable[[str], list[LexborNode]]


class Rendering(NamedTuple):
    markdown: str
    link_ids: set[int]  # the links and frames within what was written
    anchors: list[list[str]]  # heading text and id


def to_markdown(
    roots: list[LexborNode], skipped: set[int], absolute: Callable[[str], str | None], css: Finder
) -> Rendering:
    """`css` searches the page that the roots are in."""
    writer = _Writer(skipped, {node.mem_id for node in css(FORMULAS)}, absolute)
    for root in roots:
        writer.write(root)
    return Rendering(blocks.joined(writer.blocks), writer.link_ids, writer.anchors)


class _Writer:
    """Each handler writes one element, or returns False to have it treated as a plain wrapper.

    Only handlers recurse, and each is bounded, so a tree of any depth can be written.
    """

    def __init__(
        self, skipped: set[int], formulas: set[int], absolute: Callable[[str], str | None]
    ) -> None:
        self.blocks: list[str] = []
        self.link_ids: set[int] = set()
        self.anchors: list[list[str]] = []
        self._skipped, self._formulas, self._absolute = skipped, formulas, absolute
        self._paragraph = Paragraph()
        self._nesting = 0
        self._number: int | None = None  # of the next item, in a numbered list
        self._step, self._delimiter, self._numbering = 1, ".", "1"
        self._in_code = self._in_link = self._in_one_line = self._in_heading = False
        self._last_image = self._signature_id = ""
        self._words = 0  # pieces of text and images written so far

    def write(self, root: LexborNode) -> None:
        self._walk(root, alone=True)
        self._end_block()

    def _walk(self, node: LexborNode | None, alone: bool = False) -> None:
        """Write the node and, unless it is to stand alone, the siblings that follow it."""
        skipped, formulas, parts = self._skipped, self._formulas, self._paragraph.parts
        handlers = _HANDLERS_IN_LINE if self._in_one_line else _HANDLERS
        stack: list[tuple[LexborNode, bool]] = []
        while True:
            if node is None:
                if not stack:
                    return
                node, was_block = stack.pop()
                if was_block and parts:
                    self._end_block()
            elif (node_id := node.mem_id) in skipped:
                pass
            elif node.is_text_node:  # quicker to ask than the tag
                text = node.text_content or " "
                if self._in_code:
                    self._paragraph.add(CODE, text)
                elif parts or not text.isspace():
                    parts.append(text)
                self._words += 1
            elif (tag := node.tag or "") in NEVER_TEXT:
                if tag == "script":
                    self._formula(node, tag)
            elif not (node_id in formulas and self._formula(node, tag)):
                is_block = tag in BLOCKS
                if is_block and parts:
                    self._end_block()
                if tag not in handlers or not handlers[tag](self, node, tag):
                    if "-" in tag and not self._in_code and _follows_component(node):
                        parts.append(" ")  # components side by side are boxes, not parts of a word
                    stack.append((node, is_block))
                    node = node.first_child
                    continue
            if alone and not stack:
                return
            node = node.next

    def _end_block(self) -> None:
        if self._in_one_line:
            self._paragraph.parts.append(" ")
        elif self._paragraph.parts and (text := self._paragraph.take()):
            self.blocks.append(as_block(text))

    def _blocks_of(self, node: LexborNode) -> list[str]:
        outer, self.blocks = self.blocks, []
        self._nesting += 1
        self._walk(node.first_child)
        self._end_block()
        self._nesting -= 1
        inner, self.blocks = self.blocks, outer
        return inner

    def _collect_line(self, node: LexborNode) -> None:
        self._in_one_line = True
        self._walk(node.first_child)
        self._in_one_line = False

    # Blocks

    def _heading(self, node: LexborNode, tag: str) -> bool:
        self._in_heading, self._signature_id = True, ""
        self._collect_line(node)
        self._in_heading = False
        plain = self._paragraph.plain_text()
        if text := self._paragraph.take():
            if text.endswith("#"):
                text = _CLOSING_HASHES.sub(r"\\\g<0>", text)
            self.blocks.append(f"{'#' * int(tag[1])} {text}")
            if anchor := anchor_of(node) or self._signature_id:
                self.anchors.append([plain, one_line(anchor)])
        return True

    def _code_block(self, node: LexborNode, tag: str) -> bool:
        text, is_diff = code_of(node, self._skipped, self.link_ids)
        if text:
            self.blocks.append(fenced(text, "diff" if is_diff else language_of(node)))
        return True

    def _code_in_line(self, node: LexborNode, tag: str) -> bool:
        self._paragraph.add(CODE, code_of(node, self._skipped, self.link_ids).text)
        self._paragraph.parts.append(" ")
        self._words += 1
        return True

    def _list(self, node: LexborNode, tag: str) -> bool:
        if self._nesting >= MAX_NESTING:
            return False
        outer = self._number, self._step, self._delimiter, self._numbering
        self._step = -1 if "reversed" in node.attributes else 1
        first = 1 if self._step > 0 else sum(item.tag == "li" for item in node.iter())
        self._number = _number(node, "start", first) if tag == "ol" else None
        self._delimiter = blocks.delimiter_after(self.blocks, self._number)
        self._numbering = numbering_of(node) if tag == "ol" else "1"
        inner = self._blocks_of(node)
        self._number, self._step, self._delimiter, self._numbering = outer
        parent = node.parent
        self._add(inner, under_item=bool(parent and parent.tag in ("ul", "ol")))
        return True

    def _item(self, node: LexborNode, tag: str) -> bool:
        if self._nesting >= MAX_NESTING:
            return False
        marker, label = "- ", ""
        if tag == "li" and self._number is not None:
            number = _number(node, "value", self._number)
            marker, self._number = f"{number}{self._delimiter} ", max(number + self._step, 0)
            label = label_of(number, numbering_of(node, self._numbering))
        if inner := self._blocks_of(node):
            item = blocks.labelled_item(label, inner) if label else blocks.item(marker, inner)
            self.blocks.append(item)
        return True

    def _definition(self, node: LexborNode, tag: str) -> bool:
        if self._nesting >= MAX_NESTING:
            return False
        self._add(self._blocks_of(node), under_item=True)
        return True

    def _add(self, inner: list[str], under_item: bool) -> None:
        above = self.blocks[-1] if self.blocks and inner and under_item else ""
        if isinstance(above, blocks.Item):
            self.blocks[-1:] = blocks.continued(above, inner)
        elif above.startswith("  "):
            self.blocks += blocks.continued(blocks.Item("- \n"), inner)[1:]
        else:
            self.blocks += inner

    def _quote(self, node: LexborNode, tag: str) -> bool:
        if self._nesting >= MAX_NESTING:
            return False
        if inner := self._blocks_of(node):
            self.blocks.append(blocks.quoted(inner))
        return True

    def _rule(self, node: LexborNode, tag: str) -> bool:
        if self.blocks and self.blocks[-1] != "***":
            self.blocks.append("***")
        return True

    def _table(self, node: LexborNode, tag: str) -> bool:
        if self._nesting >= MAX_NESTING or tables.has_strays(node):
            return False
        self._nesting += 1
        for child in node.iter():
            if child.tag == "caption":
                self._walk(child, alone=True)
        rows = [tables.cells_of(r) for r in tables.rows_of(node) if r.mem_id not in self._skipped]
        grid = tables.Grid()
        layouts = tables.layout_rows(node, rows, self._skipped)
        rows = tables.without_gutter(rows) if any(layouts) else rows
        for cells, is_layout in zip(rows, layouts, strict=True):
            if is_layout:
                self._add_grid(grid)
                grid = tables.Grid()
                for cell in cells:
                    self._walk(cell, alone=True)
            else:
                grid.add_row(cells, [self._cell(cell) for cell in cells])
        self._add_grid(grid)
        self._nesting -= 1
        return True

    def _cell(self, cell: LexborNode) -> str:
        if cell.mem_id not in self._skipped:
            self._collect_line(cell)
        return self._paragraph.take()

    def _add_grid(self, grid: tables.Grid) -> None:
        if table := grid.markdown():
            self.blocks.append(table)

    # Inline content

    def _styled(self, node: LexborNode, tag: str) -> bool:
        style = _STYLES[tag]
        if (
            self._in_code
            or style in self._paragraph.styles
            or (self._in_heading and style is STRONG)
        ):
            return False
        self._within(style, node)
        return True

    def _within(self, style: Style, node: LexborNode) -> None:
        self._paragraph.open(style)
        self._walk(node.first_child)
        self._paragraph.close()

    def _code(self, node: LexborNode, tag: str) -> bool:
        if self._in_code:
            return False
        if SIGNATURE in node.attributes:
            return self._signature(node)
        text = node.first_child
        if text and text.is_text_node and not text.next and text.mem_id not in self._skipped:
            self._paragraph.add(CODE, text.text_content or "")  # by far the commonest case
            self._words += 1
            return True
        self._in_code = True
        self._walk(node.first_child)
        self._in_code = False
        return True

    def _signature(self, node: LexborNode) -> bool:
        """One span of code: as in a code block, its links are followed but not shown."""
        if text := squeeze(code_of(node, self._skipped, self.link_ids).text):
            self._paragraph.add(CODE, text)
            self._words += 1
            if anchor := node.attributes[SIGNATURE]:
                self._signature_id = one_line(anchor)
                if not self._in_heading:
                    self.anchors.append([text, self._signature_id])
        return True

    def _link(self, node: LexborNode, tag: str) -> bool:
        attributes = node.attributes
        if "href" not in attributes:
            return False
        href = attributes["href"] or ""
        if "#" in href and not self._in_link and _is_permalink(node):
            return True
        url = self._absolute(href)
        target = destination(url) if url and href != "#" else None
        if not target or self._in_link or (self._in_heading and href.startswith("#")):
            self.link_ids.add(node.mem_id)
            return False
        words = self._words
        self._in_link = True
        self._within(("[", f"]({target})"), node)
        self._in_link = False
        if self._words > words or node.first_child is None:
            self.link_ids.add(node.mem_id)
        if (following := node.next) and following.tag == "a":
            self._paragraph.parts.append(" ")  # a style sheet keeps such links apart
        return True

    def _image(self, node: LexborNode, tag: str) -> bool:
        attributes = node.attributes
        alt = squeeze(attributes.get("alt") or "")
        if images.is_emoji(attributes):
            self._paragraph.parts.append(alt)
        elif (source := images.source_of(attributes)) and (url := self._absolute(source)):
            is_fallback = url == self._last_image and node.parent and node.parent.tag == "noscript"
            if (target := destination(url)) and not is_fallback:
                self._paragraph.add(ATOM, f"![{escape(alt)}]({target})")
                self._words += 1
            self._last_image = url
        return True

    def _line_break(self, node: LexborNode, tag: str) -> bool:
        if self._in_one_line or self._paragraph.ends_with_break():
            self._end_block()
        else:
            self._paragraph.add(BREAK)
        return True

    def _script(self, node: LexborNode, tag: str) -> bool:
        if (text := script_of(node, self._skipped)) is None:
            return False
        if self._in_code:
            self._paragraph.add(CODE, text)
        else:
            self._paragraph.parts.append(text)
        self._words += 1
        return True

    def _key(self, node: LexborNode, tag: str) -> bool:
        if not self._in_code and (before := node.prev) and before.tag == tag:
            self._paragraph.parts.append(" ")  # each is drawn as a key of its own
        return self._code(node, tag)

    def _frame(self, node: LexborNode, tag: str) -> bool:
        self.link_ids.add(node.mem_id)
        return True

    def _control(self, node: LexborNode, tag: str) -> bool:
        self._paragraph.parts.append(" ")
        return False

    def _formula(self, node: LexborNode, tag: str) -> bool:
        if formula := formula_of(node):
            if tag in BLOCKS:
                self._end_block()
            self._paragraph.add(ATOM, formula)
            if tag in BLOCKS:
                self._end_block()
        return bool(formula)


_HANDLERS: dict[str, Callable[[_Writer, LexborNode, str], bool]] = {
    **dict.fromkeys(HEADINGS, _Writer._heading),
    **dict.fromkeys(CODE_BLOCKS, _Writer._code_block),
    **dict.fromkeys(["ul", "ol", "menu", "dir", "dl"], _Writer._list),
    **dict.fromkeys(["li", "dt"], _Writer._item),
    **dict.fromkeys(_STYLES, _Writer._styled),
    **dict.fromkeys(["code", "tt", "samp"], _Writer._code),
    **dict.fromkeys(["img", "amp-img"], _Writer._image),
    **dict.fromkeys(["iframe", "area"], _Writer._frame),
    **dict.fromkeys(["button", "label"], _Writer._control),
    "dd": _Writer._definition,
    "blockquote": _Writer._quote,
    "hr": _Writer._rule,
    "table": _Writer._table,
    "a": _Writer._link,
    "br": _Writer._line_break,
    "math": _Writer._formula,
    "kbd": _Writer._key,
    "sup": _Writer._script,
    "sub": _Writer._script,
}
# Within a heading or a cell
_HANDLERS_IN_LINE = {tag: handler for tag, handler in _HANDLERS.items() if tag not in BLOCKS}
_HANDLERS_IN_LINE |= dict.fromkeys(CODE_BLOCKS, _Writer._code_in_line)


def _number(node: LexborNode, attribute: str, default: int) -> int:
    value = node.attributes.get(attribute) or ""
    return int(value) if value.isdecimal() and len(value) < 9 else default


def _follows_component(node: LexborNode) -> bool:
    return (before := node.prev) is not None and "-" in (before.tag or "")[1:]


def _is_permalink(link: LexborNode) -> bool:
    text = link.first_child
    if not text or text.next or (sign := (text.text_content or "").strip()) not in _PERMALINK_SIGNS:
        return False
    if link.parent and link.parent.tag == "td" and not (link.prev or link.next):
        return sign not in _SIGNS_IN_PROSE  # a table of signs
    beside = (side and (side.text_content or "").strip() for side in (link.prev, link.next))
    return not (sign in _SIGNS_IN_PROSE and all(beside))
