"""Revise an ODT, ODS or ODP file, so that the parser reads it as it is shown."""

import re
from collections.abc import Iterator

from lxml import etree

from hivecrawl.extraction.office.marks import LEVEL, LOWERED, RAISED, Extras
from hivecrawl.extraction.office.package import Element, Parts, attribute, number
from hivecrawl.extraction.office.slide_order import Box, reading_order

_OFFICE, _TEXT, _DRAW, _TABLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "text", "drawing", "table")
)
_LENGTH = re.compile(r"(-?[0-9]{1,9}(?:\.[0-9]*)?)(cm|mm|in|pt)")
_POINTS = {"cm": 28.35, "mm": 2.835, "in": 72, "pt": 1}
_WAYS = ("rows", "columns")


def revise_opendocument(parts: Parts, extras: Extras) -> None:
    if (root := parts.tree("content.xml")) is None:
        return
    styles = [*parts.find("styles.xml", "{*}style"), *root.iter("{*}style")]
    etree.strip_elements(root, f"{_OFFICE}annotation", f"{_TEXT}ruby-text", with_tail=False)
    for book in root.iterfind("{*}body/{*}spreadsheet"):
        _revise_sheets(book, styles, extras)
    for text in root.iterfind("{*}body/{*}text"):
        _frame_shapes(text)
    for slide in root.iterfind(f"{{*}}body/{{*}}presentation/{_DRAW}page"):
        shapes = list(slide)
        slide[:] = [shapes[at] for at in reading_order(list(map(_box, shapes)))]
    _mark_scripts(root, styles)
    parts.save("content.xml", root)


def _mark_scripts(root: Element, styles: list[Element]) -> None:
    scripts = {}
    for style in styles:
        position = attribute(style.find("{*}text-properties"), "text-position")
        if height := position.partition(" ")[0].strip("0.%"):
            scripts[attribute(style, "name")] = (
                LOWERED if height.startswith(("sub", "-")) else RAISED
            )
    for span in root.iter(f"{_TEXT}span"):
        script = scripts.get(attribute(span, "style-name"))
        if script and span.find(f".//{_TEXT}note") is None:
            span.text, span.tail = script + (span.text or ""), LEVEL + (span.tail or "")


def _frame_shapes(text: Element) -> None:
    """The parser runs a shape's words into its paragraph, and drops one that is tied to a page."""
    for shape in list(text.iter(f"{_DRAW}*")):
        if shape.getparent() is text:
            shape.addprevious(paragraph := etree.Element(f"{_TEXT}p"))
            paragraph.append(shape)
        is_frame = shape.tag in (f"{_DRAW}frame", f"{_DRAW}text-box", f"{_DRAW}image")
        if not is_frame and (blocks := list(shape.iterchildren(f"{_TEXT}*"))):
            shape.tag = f"{_DRAW}frame"
            etree.SubElement(shape, f"{_DRAW}text-box").extend(blocks)


def _box(shape: Element) -> Box | None:
    if shape.find(f".//{_TEXT}p") is None:
        return None
    found = (_LENGTH.fullmatch(attribute(shape, name)) for name in ("x", "y", "width", "height"))
    lengths = [float(each[1]) * _POINTS[each[2]] for each in found if each]
    return Box(*lengths) if len(lengths) == len(Box._fields) else None


def _revise_sheets(book: Element, styles: list[Element], extras: Extras) -> None:
    hidden = {
        attribute(style, "name")
        for style in styles
        if attribute(style.find("{*}table-properties"), "display") == "false"
    }
    for sheet in book.findall(f"{_TABLE}table"):
        if attribute(sheet, "style-name") in hidden:
            book.remove(sheet)
            continue
        _empty_hidden_cells(sheet)
        extras.boxes[attribute(sheet, "name")] = list(_box_texts(sheet))


def _box_texts(sheet: Element) -> Iterator[str]:
    for shape in sheet.iter(f"{_DRAW}*"):
        listed = shape.findall(f"{_TEXT}list//{_TEXT}p")
        for paragraph in shape.findall(f"{_TEXT}p") + listed:
            for gap in paragraph.iter(f"{_TEXT}s", f"{_TEXT}tab", f"{_TEXT}line-break"):
                gap.text = " "
            if text := "".join(paragraph.itertext()).strip():
                yield text


def _empty_hidden_cells(sheet: Element) -> None:
    columns = _spans(list(sheet.iter(f"{_TABLE}table-column")))
    hidden = [span for column, span in columns if _is_hidden(column)]
    for row in sheet.iter(f"{_TABLE}table-row"):
        is_hidden = _is_hidden(row)
        for cell, span in _spans(list(row)) if is_hidden or hidden else ():
            is_merged = any(number(cell.get(f"{_TABLE}number-{way}-spanned")) > 1 for way in _WAYS)
            is_within = any(span[0] in each and span[-1] in each for each in hidden)
            if (is_hidden or is_within) and not is_merged:
                del cell[:]
                etree.strip_attributes(cell, "{*}value-type")


def _is_hidden(line: Element) -> bool:
    """A row or column of a group is hidden only until the group is opened."""
    if line.get(f"{_TABLE}visibility", "visible") == "visible":
        return False
    return next(line.iterancestors(f"{line.tag}-group"), None) is None


def _spans(elements: list[Element]) -> Iterator[tuple[Element, range]]:
    """Each cell or column, with the columns that it stands for."""
    start = 0
    for element in elements:
        end = start + max(number(element.get(f"{_TABLE}number-columns-repeated")), 1)
        yield element, range(start, end)
        start = end
