"""Revise a DOCX, PPTX or XLSX file, so that the parser keeps what it would lose."""

import re
from collections.abc import Iterator

from lxml import etree

from hivecrawl.extraction.office.marks import LEVEL, LOWERED, RAISED, SCRIPTS, Extras
from hivecrawl.extraction.office.package import Element, Parts, attribute, number
from hivecrawl.extraction.office.slide_order import Box, reading_order

# Word 97's ruby is a field that sets one text over another. Its group is the base text.
RUBY_FIELD = re.compile(
    r"\s*EQ [^()]{0,200}\\o(?:\\a\w)?\(\\s\\(?:up|do) ?\d+\([^()]*\)[,;](.*)\)\s*"
)

_WORD_TEXT = re.compile(r"word/(document\d*|footnotes|endnotes)\.xml")
_SLIDE = re.compile(r"ppt/(slides/|notesSlides/)?[^/]+\.xml")
_CELL = re.compile(r"\$?([A-Z]{1,3})\$?([0-9]{1,7})")
_LINK_FORMULA = re.compile(r'\s*HYPERLINK\(\s*"([^"#][^"]*)"\s*[,)]', re.IGNORECASE)
_TRUE = ("1", "true")


def _mark(run: Element, script: str | None) -> None:
    for text in run.iterfind("{*}t") if script else ():
        text.text = f"{script}{text.text or ''}{LEVEL}"


def _alignment(owner: Element) -> str:
    return attribute(owner.find("{*}rPr/{*}vertAlign"), "val")


def _sibling_tag(element: Element, name: str) -> str:
    return str(etree.QName(etree.QName(element).namespace, name))


# Word


def revise_docx(parts: Parts, _: Extras) -> None:
    styles = parts.find("word/styles.xml", "{*}style")
    aligned = {attribute(style, "styleId"): _alignment(style) for style in styles}
    for name in filter(_WORD_TEXT.fullmatch, parts.names):
        root = parts.tree(name, b"vertAlign", b"rStyle", b"ruby", b"dropCap", b"EQ ")
        if root is None:
            continue
        _unwrap_ruby(root)
        _unwrap_ruby_fields(root)
        _join_drop_caps(root)
        for run in root.iter("{*}r"):
            style = attribute(run.find("{*}rPr/{*}rStyle"), "val")
            _mark(run, SCRIPTS.get(_alignment(run) or aligned.get(style, "")))
        parts.save(name, root)


def _unwrap_ruby(root: Element) -> None:
    for ruby in list(root.iter("{*}ruby")):
        base = "".join(text.text or "" for text in ruby.iterfind("{*}rubyBase//{*}t"))
        ruby.clear()
        ruby.tag, ruby.text = _sibling_tag(ruby, "t"), base


def _unwrap_ruby_fields(root: Element) -> None:
    code = ""
    for node in list(root.iter("{*}fldChar", "{*}instrText")):
        if node.tag.endswith("instrText"):
            code += node.text or ""
            continue
        if attribute(node, "fldCharType") == "end" and (ruby := RUBY_FIELD.fullmatch(code)):
            node.addnext(text := etree.Element(_sibling_tag(node, "t")))
            text.text = ruby[1]
        code = ""


def _join_drop_caps(root: Element) -> None:
    """Word keeps the large letter in a paragraph of its own."""
    for frame in root.findall(".//{*}p/{*}pPr/{*}framePr"):
        letter = frame.getparent().getparent()
        rest = next(letter.itersiblings("{*}p"), None)
        if attribute(frame, "dropCap") in ("drop", "margin") and rest is not None:
            start = int(rest.find("{*}pPr") is not None)
            rest[start:start] = [child for child in letter if child is not frame.getparent()]


# PowerPoint


def revise_pptx(parts: Parts, _: Extras) -> None:
    for name in filter(_SLIDE.fullmatch, parts.names):
        if (root := parts.tree(name, b"spTree")) is None:
            continue
        for run in root.iter("{*}r"):
            if height := attribute(run.find("{*}rPr"), "baseline").strip("0%"):
                _mark(run, LOWERED if height.startswith("-") else RAISED)
        for group in list(root.iter("{*}spTree", "{*}grpSp")):
            shapes = list(group)
            ordered = [shapes[at] for at in reading_order(list(map(_box, shapes)))]
            group[:] = sorted(ordered, key=lambda shape: not _has_title(shape))
        parts.save(name, root)


def _has_title(shape: Element) -> bool:
    return any(place.get("type") in ("title", "ctrTitle") for place in shape.iter("{*}ph"))


def _box(shape: Element) -> Box | None:
    """None for a shape without text, or one that takes its place from the slide's layout."""
    place = shape.find(".//{*}xfrm")
    if place is None or shape.find(".//{*}t") is None:
        return None
    corner, size = place.find("{*}off"), place.find("{*}ext")
    values = [attribute(corner, "x"), attribute(corner, "y")]
    return Box(*map(number, [*values, attribute(size, "cx"), attribute(size, "cy")]))


# Excel


def revise_xlsx(parts: Parts, extras: Extras) -> None:
    if (strings := parts.tree("xl/sharedStrings.xml", b"vertAlign")) is not None:
        _mark_runs(strings)
        parts.save("xl/sharedStrings.xml", strings)
    sheets, seen = parts.related("xl/workbook.xml"), set()
    for sheet in parts.find("xl/workbook.xml", "{*}sheet"):
        name = sheets.get(attribute(sheet, "id"), "")
        if sheet.get("state", "visible") != "visible" or name in seen:
            continue
        seen.add(name)
        related = parts.related(name)
        drawings = (part for part in related.values() if re.search(r"drawings/.*\.xml$", part))
        boxes = [text for part in dict.fromkeys(drawings) for text in _box_texts(parts, part)]
        extras.boxes[sheet.get("name", "")] = boxes
        root = parts.tree(name, b"outlineLevel=", b"hyperlink", b"HYPERLINK", b"vertAlign")
        if root is not None:
            _mark_runs(root)
            for line in root.iter("{*}row", "{*}col"):
                if number(line.get("outlineLevel")):  # hidden only until its group is opened
                    line.attrib.pop("hidden", None)
            _add_links(root, related, extras)
            parts.save(name, root)


def _mark_runs(root: Element) -> None:
    for run in root.iter("{*}r"):
        _mark(run, SCRIPTS.get(_alignment(run)))


def _box_texts(parts: Parts, drawing: str) -> Iterator[str]:
    for shape in parts.find(drawing, "{*}sp"):
        is_hidden = attribute(shape.find(".//{*}cNvPr"), "hidden") in _TRUE
        # A fallback only says that this version of Excel cannot show the shape.
        if not is_hidden and next(shape.iterancestors("{*}Fallback"), None) is None:
            for paragraph in shape.iterfind("{*}txBody/{*}p"):
                pieces = (node.text or " " for node in paragraph.iter("{*}t", "{*}br"))
                if text := "".join(pieces).strip():
                    yield text


def _add_links(sheet: Element, related: dict[str, str], extras: Extras) -> None:
    links, rows, last = {}, {}, 0
    for link in sheet.iter("{*}hyperlink"):
        url, fragment = related.get(attribute(link, "id")), link.get("location")
        if url and (places := _places(link.get("ref"))):
            links[places[0]] = f"{url}#{fragment}" if fragment else url
    at = -1
    for row in sheet.iter("{*}row"):
        at, column = number(row.get("r"), at + 2) - 1, -1
        rows[at] = row
        for cell in row:
            column = next((place[1] for place in _places(cell.get("r"))), column + 1)
            last = max(last, column) if len(cell) else last
            if formula := _LINK_FORMULA.match(cell.findtext("{*}f") or ""):
                links[at, column] = formula[1]
    merged = (place for each in sheet.iter("{*}mergeCell") for place in _places(each.get("ref")))
    added, hidden = max([last, *(column for _, column in merged)]) + 1, set[int]()
    for columns in sheet.iter("{*}col"):
        if columns.get("hidden") in _TRUE:
            first, end = max(number(columns.get("min")), 1), min(number(columns.get("max")), added)
            hidden.update(range(first - 1, end))
            columns.set("max", str(end))  # the added column must show
    for at, text in extras.link_cells(links, added, hidden).items():
        if at in rows:
            place = f"{_letters(added)}{at + 1}"
            cell = etree.SubElement(rows[at], _sibling_tag(sheet, "c"), r=place, t="str")
            etree.SubElement(cell, _sibling_tag(sheet, "v")).text = text


def _places(reference: str | None) -> list[tuple[int, int]]:
    """The row and column, from 0, of `B7` or of each corner of `B7:C9`."""
    places = []
    for letters, digits in _CELL.findall(reference or ""):
        column = sum((ord(each) - 64) * 26**power for power, each in enumerate(letters[::-1]))
        places.append((int(digits) - 1, column - 1))
    return places


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)
