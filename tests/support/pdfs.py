"""Small PDF files, written from the positions of their lines."""

from collections.abc import Sequence
from typing import NamedTuple

FONTS = ("Times-Roman", "Helvetica-Bold", "Courier")


class Text(NamedTuple):
    top: float
    text: str
    left: float = 72
    font: str = "Times-Roman"
    size: float = 10
    url: str = ""


def lines(top: float, text: str, left: float = 72, font: str = "Times-Roman") -> list[Text]:
    return [Text(top + 12 * n, line, left, font) for n, line in enumerate(text.split("\n"))]


def pdf(
    pages: Sequence[Sequence[Text] | None],
    outline: Sequence[tuple[str, int]] = (),
    title: str = "",
    trailer: str = "",
    size: tuple[int, int] = (612, 792),
) -> bytes:
    """A page that is None is one picture. The outline gives titles and their pages, from 1."""
    objects = ["", "", f"<< /Title {_string(title)} >>", ""]

    def add(source: str) -> str:
        objects.append(source)
        return f"{len(objects)} 0 R"

    fonts = " ".join(f"/{f} << /Type /Font /Subtype /Type1 /BaseFont /{f} >>" for f in FONTS)
    resources = add(f"<< /Font << {fonts} >> >>")
    width, height = size
    kids = []
    for page in pages:
        picture = f"{width} 0 0 {height} 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID 80> EI"
        stream = picture if page is None else "\n".join(_shown(text, height) for text in page)
        content = add(f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream")
        links = " ".join(add(_link(text, height)) for text in page or [] if text.url)
        box = f"/MediaBox [0 0 {width} {height}] /Resources {resources}"
        kids.append(
            add(f"<< /Type /Page /Parent 2 0 R {box} /Contents {content} /Annots [{links}] >>")
        )
    first = ""
    for name, number in reversed(outline):
        after = f"/Next {first}" if first else ""
        first = add(f"<< /Title {_string(name)} /Dest [{kids[number - 1]} /Fit] {after} >>")
    objects[0] = "<< /Type /Catalog /Pages 2 0 R /Outlines 4 0 R >>"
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


def _shown(text: Text, height: int) -> str:
    place = f"{text.left} {height - text.top} Td"
    return f"BT /{text.font} {text.size} Tf {place} {_string(text.text)} Tj ET"


def _link(text: Text, height: int) -> str:
    area = f"{text.left} {height - text.top - 3} {text.left + 300} {height - text.top + 9}"
    return f"<< /Subtype /Link /Rect [{area}] /A << /S /URI /URI {_string(text.url)} >> >>"
