"""Small Office files and notebooks."""

import io
import json
import struct
import zipfile
from html import escape

from hivecrawl.extraction.office.compound import packed

X = "http://schemas.openxmlformats.org/"
ODF = "urn:oasis:names:tc:opendocument:xmlns:"
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
RELATION = f"{X}officeDocument/2006/relationships"


def zipped(parts):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            packing = zipfile.ZIP_STORED if name == "mimetype" else zipfile.ZIP_DEFLATED
            archive.writestr(zipfile.ZipInfo(name), content, packing)
    return data.getvalue()


def relations(kind, *targets):
    mode = ' TargetMode="External"' if kind == "hyperlink" else ""
    listed = "".join(
        f'<Relationship Id="r{n}" Type="{RELATION}/{kind}" Target="{escape(to)}"{mode}/>'
        for n, to in enumerate(targets)
    )
    return f'<Relationships xmlns="{X}package/2006/relationships">{listed}</Relationships>'


def ooxml(main, parts):
    types = f'<Types xmlns="{X}package/2006/content-types"/>'
    root = {"[Content_Types].xml": types, "_rels/.rels": relations("officeDocument", main)}
    return zipped(root | parts)


def docx(text, *links, parts=None):
    cited = "".join(
        f'<w:p><w:hyperlink r:id="r{n}"><w:r><w:t>link {n}</w:t></w:r></w:hyperlink></w:p>'
        for n in range(len(links))
    )
    document = (
        f'<w:document xmlns:w="{X}wordprocessingml/2006/main" xmlns:r="{RELATION}"><w:body>'
        f"<w:p><w:r><w:t>{escape(text)}</w:t></w:r></w:p>{cited}</w:body></w:document>"
    )
    own = {
        "word/document.xml": document,
        "word/_rels/document.xml.rels": relations("hyperlink", *links),
    }
    return ooxml("word/document.xml", own | (parts or {}))


def xlsx(text, *lines):
    space = f'xmlns="{X}spreadsheetml/2006/main" xmlns:r="{RELATION}"'
    cell = '<c t="inlineStr"><is><t>{}</t></is></c>'.format
    table = [[escape(text)], *map(str.split, lines)]
    rows = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in table)
    sheets = '<sheets><sheet name="One" sheetId="1" r:id="r0"/></sheets>'
    parts = {
        "xl/workbook.xml": f"<workbook {space}>{sheets}</workbook>",
        "xl/_rels/workbook.xml.rels": relations("worksheet", "1.xml"),
        "xl/1.xml": f"<worksheet {space}><sheetData>{rows}</sheetData></worksheet>",
    }
    return ooxml("xl/workbook.xml", parts)


def pptx(text):
    space = (
        f'xmlns:p="{X}presentationml/2006/main" xmlns:a="{X}drawingml/2006/main"'
        f' xmlns:r="{RELATION}"'
    )
    shape = f"<p:sp><p:txBody><a:p><a:r><a:t>{escape(text)}</a:t></a:r></a:p></p:txBody></p:sp>"
    slides = '<p:sldIdLst><p:sldId id="256" r:id="r0"/></p:sldIdLst>'
    parts = {
        "ppt/presentation.xml": f"<p:presentation {space}>{slides}</p:presentation>",
        "ppt/_rels/presentation.xml.rels": relations("slide", "1.xml"),
        "ppt/1.xml": f"<p:sld {space}><p:cSld><p:spTree>{shape}</p:spTree></p:cSld></p:sld>",
    }
    return ooxml("ppt/presentation.xml", parts)


def odt(text):
    content = (
        f'<o:document-content xmlns:o="{ODF}office:1.0" xmlns:t="{ODF}text:1.0"><o:body><o:text>'
        f"<t:p>{escape(text)}</t:p></o:text></o:body></o:document-content>"
    )
    return zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})


def opendocument(kind, body, styles=""):
    names = ("office", "text", "table", "style", "presentation")
    spaces = {name: name for name in names} | {"draw": "drawing", "svg": "svg-compatible"}
    declared = "".join(f' xmlns:{short}="{ODF}{name}:1.0"' for short, name in spaces.items())
    content = (
        f"<office:document-content{declared}><office:automatic-styles>{styles}"
        f"</office:automatic-styles><office:body><office:{kind}>{body}</office:{kind}>"
        "</office:body></office:document-content>"
    )
    media = f"application/vnd.oasis.opendocument.{kind}"
    return zipped({"mimetype": media, "content.xml": content})


def ods(text):
    cell = f"<table:table-cell><text:p>{escape(text)}</text:p></table:table-cell>"
    sheet = f"<table:table><table:table-row>{cell}</table:table-row></table:table>"
    return opendocument("spreadsheet", sheet)


def odp(text):
    box = f"<draw:text-box><text:p>{escape(text)}</text:p></draw:text-box>"
    return opendocument("presentation", f"<draw:page><draw:frame>{box}</draw:frame></draw:page>")


def rtf(text):
    return rf"{{\rtf1\ansi {text}\par}}".encode()


def doc(text, box="", runs=(), paragraphs=(), flags=0):
    """`runs` and `paragraphs` cover the text, each with its length and its properties."""
    whole, word = f"{text}\r{box}", bytearray(2048)
    struct.pack_into("<HH6xH", word, 0, 0xA5EC, 0xC1, flags)
    struct.pack_into("<7I", word, 0x4C, len(text) + 1, 0, 0, 0, 0, 0, len(box))
    table = struct.pack("<BI2IHIH", 2, 16, 0, len(whole), 0, len(word), 0)
    struct.pack_into("<2I", word, 0x1A2, 0, len(table))
    for place, page, step, spans in ((0xFA, 2, 1, runs), (0x102, 3, 13, paragraphs)):
        ends, start = [len(word)], 512 * page
        for n, (length, properties) in enumerate(spans):
            ends.append(ends[-1] + 2 * length)
            head = [len(properties)] if step == 1 else [0, len(properties) // 2 + 1, 0, 0]
            word[start + 4 * (len(spans) + 1) + step * n] = 100 + 8 * n
            struct.pack_into("16s", word, start + 200 + 16 * n, bytes(head) + properties)
        struct.pack_into(f"<{len(ends)}I", word, start, *ends)
        word[start + 511] = len(spans)
        struct.pack_into("<2I", word, place, len(table), 12)
        table += struct.pack("<3I", ends[0], ends[-1], page)
    return packed({"WordDocument": bytes(word) + whole.encode("utf-16-le"), "0Table": table})


def ppt(text, title=""):
    def record(kind, data, version=0xF):
        return struct.pack("<HHI", version, kind, len(data)) + data

    def shape(words, role):
        atoms = record(0x0F9F, bytes([role, 0, 0, 0]), 0) + record(0x0FA8, words.encode(), 0)
        return record(0xF004, record(0xF00D, atoms))

    data = shape(text, 4) + shape(title, 0)
    for kind in (0xF003, 0xF002, 0x040C, 0x03EE):
        data = record(kind, data)
    return packed({"PowerPoint Document": data})


def biff(kind, data=b""):
    return struct.pack("<HH", kind, len(data)) + data


def xls_cell(row, column, text):
    return biff(0x0204, struct.pack("<4HB", row, column, 0, len(text), 0) + text.encode())


def xls(text, *records, in_book=b"", hidden=b""):
    def begin(kind):
        return biff(0x0809, struct.pack("<HH12x", 0x0600, kind))

    first, second = (
        begin(0x10) + cells + biff(0x0A)
        for cells in (xls_cell(0, 0, text) + b"".join(records), hidden)
    )
    start = len(begin(5) + in_book) + 2 * 13 + 4
    sheets = biff(0x85, struct.pack("<I4Bc", start, 0, 0, 1, 0, b"A"))
    sheets += biff(0x85, struct.pack("<I4Bc", start + len(first), 1, 0, 1, 0, b"B"))
    return packed({"Workbook": begin(5) + in_book + sheets + biff(0x0A) + first + second})


def epub(text, parts=None):
    own = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfiles><rootfile full-path="book.opf"/>'
        "</rootfiles></container>",
        "book.opf": '<package><manifest><item id="a" href="a.xhtml" media-type="application/'
        'xhtml+xml"/></manifest><spine><itemref idref="a"/></spine></package>',
        "a.xhtml": f"<html><body><p>{escape(text)}</p></body></html>",
    }
    return zipped(own | (parts or {}))


def notebook(*cells):
    metadata = {"kernelspec": {"language": "python"}}
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4}).encode()
