"""What Office files hold beside plain paragraphs and cells."""

import random
import struct

import pytest

import hivecrawl
from hivecrawl.extraction.office.compound import packed
from hivecrawl.extraction.office.slide_order import Box, reading_order
from hivecrawl.extraction.readers import format_of
from tests.support.attachments import (
    RELATION,
    X,
    biff,
    doc,
    docx,
    epub,
    ooxml,
    opendocument,
    ppt,
    pptx,
    relations,
    rtf,
    xls,
    xls_cell,
    zipped,
)

HTML_SCRIPTS = "<p>10<sup>3</sup> m<sup>2</sup> and x<sub>i</sub></p>"
RAISED_RUN = b"\x48\x2a\x01"


def read(body, name="get", media="application/octet-stream"):
    return hivecrawl.extract(body, f"http://a.org/{name}", media)


def word(body, styles=""):
    space = f'xmlns:w="{X}wordprocessingml/2006/main"'
    parts = {
        "word/document.xml": f"<w:document {space}><w:body>{body}</w:body></w:document>",
        "word/styles.xml": f"<w:styles {space}>{styles}</w:styles>",
    }
    return docx("", parts=parts)


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def slide(*shapes):
    space = f'xmlns:p="{X}presentationml/2006/main" xmlns:a="{X}drawingml/2006/main"'
    tree = f"<p:sld {space}><p:cSld><p:spTree>{''.join(shapes)}</p:spTree></p:cSld></p:sld>"
    slides = '<p:sldIdLst><p:sldId id="256" r:id="r0"/></p:sldIdLst>'
    deck = f'<p:presentation {space} xmlns:r="{RELATION}">{slides}</p:presentation>'
    parts = {"ppt/presentation.xml": deck, "ppt/slides/1.xml": tree}
    parts["ppt/_rels/presentation.xml.rels"] = relations("slide", "slides/1.xml")
    return ooxml("ppt/presentation.xml", parts)


def shape(*runs, top=0, role=""):
    texts = "".join(f'<a:r><a:rPr baseline="{up}"/><a:t>{text}</a:t></a:r>' for text, up in runs)
    place = f'<a:xfrm><a:off x="0" y="{top}"/><a:ext cx="9" cy="9"/></a:xfrm>'
    holder = f'<p:nvSpPr><p:nvPr><p:ph type="{role}"/></p:nvPr></p:nvSpPr>' if role else ""
    return f"<p:sp>{holder}<p:spPr>{place}</p:spPr><p:txBody><a:p>{texts}</a:p></p:txBody></p:sp>"


def workbook(sheets, parts):
    space = f'xmlns="{X}spreadsheetml/2006/main" xmlns:r="{RELATION}"'
    listed = "".join(
        f'<sheet name="{name}" r:id="r{n}" state="{"hidden" if name == "Secret" else "visible"}"/>'
        for n, name in enumerate(sheets)
    )
    own = {f"xl/{name}.xml": f"<worksheet {space}>{x}</worksheet>" for name, x in sheets.items()}
    own["xl/workbook.xml"] = f"<workbook {space}><sheets>{listed}</sheets></workbook>"
    own["xl/_rels/workbook.xml.rels"] = relations("worksheet", *(f"{n}.xml" for n in sheets))
    return ooxml("xl/workbook.xml", own | parts)


def row(*texts, attributes=""):
    cells = (t if t[0] == "<" else f'<c t="inlineStr"><is><t>{t}</t></is></c>' for t in texts)
    return f"<row {attributes}>{''.join(cells)}</row>"


UP, DOWN = (f'<w:vertAlign w:val="{way}script"/>' for way in ("super", "sub"))
ODF_SCRIPTS = "".join(
    f'<style:style style:name="{name}" style:family="text">'
    f'<style:text-properties style:text-position="{position}"/></style:style>'
    for name, position in (("u", "super 58%"), ("d", "-33% 58%"), ("n", "0% 100%"))
)
span = '<text:span text:style-name="{}">{}</text:span>'.format
WITH_SCRIPTS = {
    "docx": word(
        f"<w:p>{run('10')}{run('3', UP)}{run(' m')}"
        + run("2", '<w:rStyle w:val="up"/>')
        + f"{run(' and x')}{run('i', DOWN)}</w:p>",
        f'<w:style w:type="character" w:styleId="up"><w:rPr>{UP}</w:rPr></w:style>',
    ),
    "pptx": slide(
        shape(("10", 0), ("3", 30000), (" m", 0), ("2", "30%"), (" and x", 0), ("i", -25000))
    ),
    "odt": opendocument(
        "text",
        f"<text:p>1{span('n', 0)}{span('u', 3)} m{span('u', 2)} and x{span('d', 'i')}</text:p>",
        ODF_SCRIPTS,
    ),
    "rtf": rtf(r"10{\super 3} m\super 2\nosupersub  and x\sub i"),
    "epub": epub(
        "",
        {"a.xhtml": f"<html><body>{HTML_SCRIPTS}</body></html>"},
    ),
    "xlsx": workbook(
        {"A": '<sheetData><row><c t="s"><v>0</v></c></row></sheetData>'},
        {
            "xl/sharedStrings.xml": f'<sst xmlns="{X}spreadsheetml/2006/main"><si><r><t>10</t></r>'
            '<r><rPr><vertAlign val="superscript"/></rPr><t>3</t></r><r><t> m² and x</t></r>'
            '<r><rPr><vertAlign val="subscript"/></rPr><t>i</t></r></si></sst>'
        },
    ),
}


@pytest.mark.parametrize("format", WITH_SCRIPTS)
def test_raised_and_lowered_text_is_written_as_on_a_page(format):
    page = f"<main>{HTML_SCRIPTS}</main>".encode()
    assert read(WITH_SCRIPTS[format]).markdown == read(page, media="text/html").markdown


def test_a_script_in_several_runs_is_one():
    body = word(f"<w:p>{run('2')}{run('n', UP)}{run('+1', UP)}</w:p><w:p>{run('7')}</w:p>")
    assert read(body).markdown == "2^(n+1)\n\n7"


def test_raised_text_in_an_old_word_file_never_costs_its_struck_text():
    assert read(doc("103 m", runs=[(2, b""), (1, RAISED_RUN), (3, b"")])).markdown == "10³ m"
    struck = doc("old 2", runs=[(3, b"\x37\x08\x01"), (1, b""), (2, RAISED_RUN)])
    assert read(struck).markdown == "~~old~~ 2"


RUBY_FIELD = r"EQ \* jc2 \o\ad(\s\up 9(とう),東)"
field = '<w:r><w:fldChar w:fldCharType="{}"/></w:r>'.format


@pytest.mark.parametrize(
    "body",
    [
        word(
            f"<w:p><w:r><w:ruby><w:rt>{run('とう')}</w:rt><w:rubyBase>{run('東')}</w:rubyBase>"
            f"</w:ruby></w:r>{run('京')}</w:p>"
        ),
        word(
            f"<w:p>{field('begin')}<w:r><w:instrText>{RUBY_FIELD}</w:instrText></w:r>"
            f"{field('end')}{run('京')}</w:p>"
        ),
        doc(f"\x13{RUBY_FIELD}\x15京"),
        opendocument(
            "text",
            "<text:p><text:ruby><text:ruby-base>東</text:ruby-base>"
            "<text:ruby-text>とう</text:ruby-text></text:ruby>京</text:p>",
        ),
        epub("", {"a.xhtml": "<html><body><ruby>東<rp>(</rp><rt>とう</rt></ruby>京</body></html>"}),
        rtf(
            r"{\field{\*\fldinst {\f1 EQ \\* jc2 \\o\\ad(\\s\\up 9(}{\u12392?\u12358?),}"
            r"{\u26481?)}}{\fldrslt }}\u20140?"
        ),
    ],
    ids=["docx", "docx field", "doc", "odt", "epub", "rtf"],
)
def test_ruby_leaves_its_base_text(body):
    assert read(body).markdown == "東京"


@pytest.mark.parametrize(
    "body",
    [
        word(
            f'<w:p><w:pPr><w:framePr w:dropCap="drop"/></w:pPr>{run("O")}</w:p>'
            f"<w:p><w:pPr/>{run('nce')}</w:p><w:p>{run('Then')}</w:p>"
        ),
        rtf(r"\pard\dropcapli3\dropcapt1 O\par\pard nce\par Then"),
        doc("O\rnce\rThen", paragraphs=[(2, b"\x2c\x44\x19\x00"), (4, b""), (5, b"")]),
    ],
    ids=["docx", "rtf", "doc"],
)
def test_a_drop_cap_joins_its_word(body):
    assert read(body).markdown == "Once\n\nThen"


def test_comments_and_deleted_text_stay_out():
    comment = "<office:annotation><text:p>Check this</text:p></office:annotation>"
    assert read(opendocument("text", f"<text:p>One {comment}two</text:p>")).markdown == "One two"
    body = rtf(r"One {\deleted three }{\*\annotation Check this}two")
    assert read(body).markdown == "One two"


def test_a_shapes_text_is_a_paragraph_of_its_own():
    box = "<draw:rect><svg:title>Blue</svg:title><text:p>{}</text:p></draw:rect>".format
    body = opendocument("text", f"{box('On the page')}<text:p>A{box('Beside')} line</text:p>")
    assert read(body).markdown == "On the page\n\nA line\n\nBeside"
    assert read(doc("Body", box="A \x13PAGE\x14box\x15\r")).markdown == "Body\n\nA box"


def test_a_slide_is_read_from_its_title_down():
    shapes = [shape(("Low", 0), top=50), shape(("High", 0)), shape(("T", 0), top=90, role="title")]
    assert read(slide(*shapes)).markdown == "## T\n\nHigh\n\nLow"
    assert read(ppt("Body", title="T")).markdown == "## T\n\nBody"


def test_a_slides_columns_are_not_interleaved():
    boxes = [Box(left, top, 9, 9) for left in (0, 10) for top in (0, 10)]
    assert reading_order([*boxes, None]) == [0, 1, 2, 3, 4]


LINKED = "| item | no |\n| --- | --- |\n| [tea](http://b.org/t#x) | [7](http://b.org/7) |"


def test_a_workbook_keeps_groups_links_and_text_boxes():
    rows = [
        row("item", "hidden", "no"),
        row("tea", "hidden", '<c><f>HYPERLINK("http://b.org/7",7)</f><v>7</v></c>'),
        row("grouped", attributes='hidden="1" outlineLevel="1"'),
        row("hidden", attributes='hidden="1"'),
    ]
    first = (
        '<cols><col min="2" max="2" hidden="1"/><col min="4" max="16384" hidden="1"/></cols>'
        f"<sheetData>{''.join(rows)}</sheetData>"
        '<hyperlinks><hyperlink ref="A2" r:id="r0" location="x"/></hyperlinks>'
    )
    sheets = {"A": first, "B": f"<sheetData>{row('cell')}</sheetData>", "C": "", "Secret": ""}
    parts = {"xl/_rels/A.xml.rels": relations("hyperlink", "http://b.org/t")}
    for name in ("B", "C", "Secret"):
        parts[f"xl/_rels/{name}.xml.rels"] = relations("drawing", f"drawings/{name}.xml")
        parts[f"xl/drawings/{name}.xml"] = (
            f"<d><sp><txBody><p><t>In {name}</t></p></txBody></sp></d>"
        )
    document = read(workbook(sheets, parts))
    expected = ["## A", f"{LINKED}\n| grouped |  |", "## B", "cell", "In B", "## C", "In C"]
    assert document.markdown.split("\n\n") == expected
    assert document.links == ["http://b.org/t", "http://b.org/7"]


def test_an_old_workbook_keeps_them_too():
    def link(column, url, fragment=""):
        moniker = bytes.fromhex("e0c9ea79f9bace118c8200aa004ba90b")
        head = struct.pack("<4H20xI", 1, 1, column, column, 11 if fragment else 3) + moniker
        address, place = (f"{text}\0".encode("utf-16-le") for text in (url, fragment))
        sizes = (struct.pack("<I", size) for size in (len(address), len(place) // 2))
        return biff(0x01B8, head + next(sizes) + address + next(sizes) + place)

    def drawn(kind, text):
        shape = biff(0x005D, struct.pack("<3H16x", 0x15, 18, kind))
        return shape + biff(0x01B6, struct.pack("<10xH6x", len(text))) + biff(0x3C, b"\0" + text)

    body = xls(
        "item",
        *(xls_cell(*cell) for cell in [(0, 1, "no"), (1, 0, "tea"), (1, 1, "7")]),
        *(xls_cell(2, 0, "grouped"), biff(0x0208, struct.pack("<H10xI", 2, 0x21))),
        *(xls_cell(3, 0, "hidden"), biff(0x0208, struct.pack("<H10xI", 3, 0x20))),
        *(link(0, "http://b.org/t", "x"), link(1, "http://b.org/7")),
        *(drawn(0x06, b"A box"), drawn(0x19, b"A comment")),
        hidden=xls_cell(0, 0, "secret") + drawn(0x06, b"secret"),
    )
    assert read(body).markdown == f"{LINKED}\n| grouped |  |\n\nA box"


def test_an_opendocument_sheet_shows_the_same():
    def line(text, visibility="visible", more=""):
        cell = f"<table:table-cell>{more}<text:p>{text}</text:p></table:table-cell>"
        return f'<table:table-row table:visibility="{visibility}">{cell}</table:table-row>'

    box = "<draw:frame><draw:text-box><text:p>A<text:s/>box</text:p></draw:text-box></draw:frame>"
    comment = "<office:annotation><text:p>A comment</text:p></office:annotation>"
    group = f"<table:table-row-group>{line('grouped', 'collapse')}</table:table-row-group>"
    rows = line("top", more=box + comment) + group + line("hidden", "collapse")
    sheets = f'<table:table table:name="A">{rows}</table:table>'
    sheets += f'<table:table table:style-name="h">{line("secret")}</table:table>'
    style = (
        '<style:style style:name="h"><style:table-properties table:display="false"/></style:style>'
    )
    assert read(opendocument("spreadsheet", sheets, style)).markdown == "top\n\ngrouped\n\nA box"


@pytest.mark.parametrize(
    ("body", "name", "media", "format"),
    [
        (rtf("a b"), "a.doc", "application/msword", "rtf"),
        (docx("a b"), "get", "application/msword", "docx"),
        (doc("a b"), "get", "application/rtf", "doc"),
        (b"<html><p>a b</p></html>", "a.doc", "application/msword", "doc"),
        (b"a b\tc\n1\t2", "export.php", "application/vnd.ms-excel", "csv"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_under_another_formats_name_is_read(body, name, media, format):
    document = read(body, name, media)
    assert (document.format, "a b" in document.markdown) == (format, True)


def test_rtf_is_never_plain_text():
    assert hivecrawl.extract(rtf("Words")).markdown == "Words"
    assert format_of("http://a.org/a.rtf", "text/plain", rtf("Words")) is None


@pytest.mark.parametrize(
    ("body", "name", "reason"),
    [
        (doc("Words", flags=0x0100), "a.doc", "password"),
        (xls("Words", in_book=biff(0x2F, bytes(6))), "a.xls", "password"),
        (doc("Words")[:6000], "a.doc", "truncated"),
        (xls("Words")[:100], "a.xls", "truncated"),
        (rtf("Many words")[:-9], "a.rtf", "truncated"),
        (packed({"WordDocument": b"\xdc\xa5"}), "a.doc", "Word 95"),
        (packed({"Other": b"x"}), "a.ppt", "not those of a ppt file"),
        (
            zipped(
                {
                    "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
                    "META-INF/manifest.xml": '<manifest xmlns="urn:oasis:names:tc:opendocument:'
                    'xmlns:manifest:1.0"><encryption-data/></manifest>',
                    "content.xml": b"\x93\x01",
                }
            ),
            "a.ods",
            "password",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_names_its_cause(body, name, reason):
    document = read(body, name)
    assert not document.markdown
    assert reason in document.reason


@pytest.mark.parametrize("make", [doc, xls, ppt, rtf, docx, pptx])
def test_damage_is_never_taken_for_our_bug(make):
    chance, sound = random.Random(1), make(r"Some {\super words}")
    places = [at for at, byte in enumerate(sound) if byte not in (0, 255)]
    for _ in range(100):
        body = bytearray(sound)
        for at in chance.sample(places, 2):
            body[at] = chance.randrange(256)
        document = read(bytes(body), f"a.{make.__name__}")
        assert document.markdown or document.reason
