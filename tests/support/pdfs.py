"""Small PDF files, written from the positions of their lines."""

from collections.abc import Sequence
from io import BytesIO
from typing import NamedTuple

import pypdfium2

FONTS = ("Times-Roman", "Helvetica-Bold", "Courier")
# Each character of a text in one of these is a glyph half an em wide, drawn from left to right.
MAPPED = "Mapped"  # the file says which characters they are
UNMAPPED = "Unmapped"  # it does not
CHINESE = "Chinese"  # a standard font that is not embedded, with glyphs an em wide
LIGATURE = "\ue000"  # in MAPPED, one glyph for lam and alef
_TURNS = ("1 0 0 1", "0 1 -1 0", "-1 0 0 -1", "0 -1 1 0")


class Text(NamedTuple):
    top: float
    text: str
    left: float = 72
    font: str = "Times-Roman"
    size: float = 10
    url: str = ""
    turns: int = 0  # quarter turns about its start, anticlockwise
    state: str = ""  # further operators
    field: str = ""  # with these entries, it is the value of a form field and is not drawn


def lines(top: float, text: str, left: float = 72, font: str = "Times-Roman") -> list[Text]:
    return [Text(top + 12 * n, line, left, font) for n, line in enumerate(text.split("\n"))]


def pdf(
    pages: Sequence[Sequence[Text] | None],
    outline: Sequence[tuple[str, int]] = (),
    title: str = "",
    trailer: str = "",
    size: tuple[int, int] = (612, 792),
    rotate: int = 0,
) -> bytes:
    """A page that is None is one picture. The outline gives titles and their pages, from 1."""
    objects = ["", "", f"<< /Title {_string(title)} >>", ""]

    def add(source: str) -> str:
        objects.append(source)
        return f"{len(objects)} 0 R"

    fonts = " ".join(f"/{f} << /Type /Font /Subtype /Type1 /BaseFont /{f} >>" for f in FONTS)
    texts = [text for page in pages for text in page or []]
    glyphs = sorted({c for text in texts if text.font in (MAPPED, UNMAPPED) for c in text.text})
    to_unicode = add(_stream(_cmap(glyphs)))
    fonts += _composite(MAPPED, f"/Identity-H /ToUnicode {to_unicode}", "Identity", 500)
    fonts += _composite(UNMAPPED, "/Identity-H", "Identity", 500)
    fonts += _composite(CHINESE, "/UniGB-UCS2-H", "GB1", 1000)
    fields = []
    resources = add(f"<< /Font << {fonts} >> >>")
    width, height = size
    kids = []
    for page in pages:
        picture = f"{width} 0 0 {height} 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID 80> EI"
        drawn = (_shown(text, height, glyphs) for text in page or [] if not text.field)
        content = add(_stream(picture if page is None else "\n".join(drawn)))
        widgets = [add(_widget(text, height)) for text in page or [] if text.field]
        links = " ".join([add(_link(text, height)) for text in page or [] if text.url] + widgets)
        fields += widgets
        box = f"/MediaBox [0 0 {width} {height}] /Rotate {rotate} /Resources {resources}"
        kids.append(
            add(f"<< /Type /Page /Parent 2 0 R {box} /Contents {content} /Annots [{links}] >>")
        )
    first = ""
    for name, number in reversed(outline):
        after = f"/Next {first}" if first else ""
        first = add(f"<< /Title {_string(name)} /Dest [{kids[number - 1]} /Fit] {after} >>")
    form = f"/AcroForm << /Fields [{' '.join(fields)}] >>" if fields else ""
    objects[0] = f"<< /Type /Catalog /Pages 2 0 R /Outlines 4 0 R {form} >>"
    objects[1] = f"<< /Type /Pages /Count {len(kids)} /Kids [{' '.join(kids)}] >>"
    objects[3] = f"<< /First {first} >>" if first else "<< >>"
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, source in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{source}\nendobj\n"
    end = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R /Info 3 0 R {trailer} >>"
    return f"{body}{table}{end}\nstartxref\n{len(body)}\n%%EOF\n".encode("latin-1")


def _string(text: str) -> str:
    return f"<{text.encode('latin-1').hex()}>"


def _stream(content: str) -> str:
    return f"<< /Length {len(content)} >>\nstream\n{content}\nendstream"


def _cmap(glyphs: list[str]) -> str:
    meanings = (glyph.replace(LIGATURE, "لا").encode("utf-16-be").hex() for glyph in glyphs)
    pairs = "\n".join(f"<{n:04x}> <{meaning}>" for n, meaning in enumerate(meanings, 3))
    space = "1 begincodespacerange <0000> <ffff> endcodespacerange"
    return f"begincmap {space} {len(glyphs)} beginbfchar\n{pairs}\nendbfchar endcmap"


def _composite(name: str, encoding: str, ordering: str, width: int) -> str:
    metrics = f"/FontName /{name} /Flags 4 /Ascent 800 /Descent -200 /FontBBox [0 -200 {width} 800]"
    system = f"/CIDSystemInfo << /Registry (Adobe) /Ordering ({ordering}) /Supplement 0 >>"
    font = f"/Type /Font /BaseFont /{name}"
    part = (
        f"<< {font} /Subtype /CIDFontType2 /DW {width} {system} /FontDescriptor << {metrics} >> >>"
    )
    return f" /{name} << {font} /Subtype /Type0 /Encoding {encoding} /DescendantFonts [{part}] >>"


def _shown(text: Text, height: int, glyphs: list[str]) -> str:
    if text.font in (MAPPED, UNMAPPED):
        string = f"<{''.join(f'{glyphs.index(c) + 3:04x}' for c in text.text)}>"
    elif text.font == CHINESE:
        string = f"<{text.text.encode('utf-16-be').hex()}>"
    else:
        string = _string(text.text)
    place = f"{_TURNS[text.turns]} {text.left} {height - text.top} Tm"
    return f"q BT /{text.font} {text.size} Tf {text.state} {place} {string} Tj ET Q"


def _widget(text: Text, height: int) -> str:
    width = 10 if "/Btn" in text.field else 120
    area = f"{text.left} {height - text.top - 3} {text.left + width} {height - text.top + 9}"
    value = f"/V {_string(text.text)}" if text.text else ""
    return f"<< /Subtype /Widget /Rect [{area}] /T ({text.top} {text.left}) {value} {text.field} >>"


def scanned(body: bytes, pages: Sequence[int], rotation: int = 0) -> bytes:
    """The file with these of its pages, from 1, turned into pictures."""
    source, result = pypdfium2.PdfDocument(body), pypdfium2.PdfDocument.new()
    for index, page in enumerate(source):
        if index + 1 not in pages:
            result.import_pages(source, [index])
            continue
        bitmap = page.render(scale=3, rotation=rotation, grayscale=True)
        size = bitmap.width / 3, bitmap.height / 3
        image, sheet = pypdfium2.PdfImage.new(result), result.new_page(*size)
        image.set_bitmap(bitmap)
        image.set_matrix(pypdfium2.PdfMatrix().scale(*size))
        sheet.insert_obj(image)
        sheet.gen_content()
    result.save(file := BytesIO())
    return file.getvalue()


def _link(text: Text, height: int) -> str:
    area = f"{text.left} {height - text.top - 3} {text.left + 300} {height - text.top + 9}"
    return f"<< /Subtype /Link /Rect [{area}] /A << /S /URI /URI {_string(text.url)} >> >>"
