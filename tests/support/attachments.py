"""Small Office files and notebooks."""

import io
import json
import zipfile
from html import escape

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
