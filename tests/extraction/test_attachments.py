"""Office files, e-books, CSV files and notebooks, each read alone."""

import anydoc
import pytest
from markdown_it import MarkdownIt

import hivecrawl
from hivecrawl.core import limits
from hivecrawl.core.urls.seeds import locate
from hivecrawl.extraction.readers import format_of, may_be_read
from tests.support.attachments import (
    doc,
    docx,
    epub,
    notebook,
    odp,
    ods,
    odt,
    ppt,
    pptx,
    rtf,
    xls,
    xlsx,
    zipped,
)

ANY = "application/octet-stream"
MAKERS = [docx, pptx, xlsx, odt, epub, doc, ppt, xls, odp, ods, rtf]
MARKUP = "<script>go()</script> <b>a</b> [b](javascript:go()) <javascript:go()>"
TABLE = "| item | cost |\n| --- | --- |\n| café | 1,5 |\n| tea | 2 |"


def read(body, name, media=ANY):
    return hivecrawl.extract(body, f"http://a.org/{name}", media)


def as_html(document):
    return MarkdownIt("commonmark").enable("table").render(document.markdown)


@pytest.mark.parametrize("make", MAKERS)
@pytest.mark.parametrize("name", ["a.{}", "get.php?id=1", "wrong.docx"])
def test_a_file_is_known_by_its_bytes(make, name):
    document = read(make("Paint the pier."), name.format(make.__name__))
    assert (document.format, document.title) == (make.__name__, "Paint the pier.")
    assert "Paint the pier." in document.markdown


@pytest.mark.parametrize(
    ("name", "media", "is_fetched"),
    [
        ("a.PDF", ANY, True),
        ("get?id=1", "application/force-download", True),
        ("a.csv", "application/vnd.ms-excel", True),
        ("a.docx", "application/zip", True),
        ("a.xls", "application/vnd.ms-excel", True),
        ("get", "text/rtf", True),
        ("setup.exe", ANY, False),
        ("get", "application/zip", False),
        ("a.pdf", "image/png", False),
    ],
)
def test_headers_tell_what_is_worth_fetching(name, media, is_fetched):
    assert may_be_read(f"http://a.org/{name}", media, False, attachments=True) == is_fetched
    assert not may_be_read(f"http://a.org/{name}", media, False)


def test_a_bare_file_name_is_no_host(tmp_path):
    (tmp_path / "report.pdf").touch()
    assert locate("report.pdf", tmp_path) == (tmp_path / "report.pdf").as_uri()
    assert locate("example.org/a.pdf", tmp_path) == "example.org/a.pdf"
    with pytest.raises(hivecrawl.OptionError, match="no file"):
        locate("missing.xlsx", tmp_path)


def test_a_sheets_title_is_not_its_header():
    document = read(xlsx("Costs", "a b c", "1 2 3"), "a.xlsx")
    assert "Costs\n\n| a | b | c |\n| --- | --- | --- |\n| 1 | 2 | 3 |" in document.markdown


def test_a_name_alone_makes_no_attachment():
    assert read(b"\x7fELF\0\0", "a.docx").reason.startswith("not text")
    assert read(zipped({"a.txt": "words"}), "get").reason.startswith("not text")
    assert format_of("http://a.org/a.csv", "text/plain", b"a,b") == "text"


@pytest.mark.parametrize("make", MAKERS)
def test_text_stays_text(make):
    html = as_html(read(make(MARKUP), "get"))
    assert "&lt;script&gt;go()" in html
    assert not any(tag in html for tag in ("<script", "<b>", "<a "))


def test_only_harmless_links_are_kept():
    targets = ["http://b.org/x", "next.html", "javascript:go()", "file:///tmp/a", "ms-word:x"]
    document = read(docx("Links", *targets), "a.docx")
    assert document.links == ["http://b.org/x", "http://a.org/next.html"]
    assert as_html(document).count("<a ") == 2
    assert "link 4" in document.markdown


def test_properties_give_the_title_and_metadata():
    core = "<p><title>Plan</title><creator>Ada</creator><created>2021-03-04T10:00:00Z</created></p>"
    document = read(docx("Words", parts={"docProps/core.xml": core}), "a.docx")
    assert document.title == "Plan"
    assert (document.metadata["author"], document.metadata["published"]) == ("Ada", "2021-03-04")


def test_the_functions_that_can_upload_are_not_used(monkeypatch):
    for name in ("to_markdown", "to_markdown_bytes", "_parse_hosted"):
        monkeypatch.delattr(anydoc, name)
    assert all(read(make("Words"), "get").markdown for make in MAKERS)


@pytest.mark.parametrize(
    ("body", "name", "reason"),
    [
        (docx("Words")[:-40], "a.docx", "truncated"),
        (docx(""), "a.docx", "holds no text"),
        (zipped({"a.txt": "words"}), "a.docx", "damaged"),
        (b"\xd0\xcf\x11\xe0\0" + "EncryptedPackage".encode("utf-16-le"), "a.xlsx", "password"),
        (epub("x", {"META-INF/encryption.xml": '<a URI="a.xhtml"/>'}), "a.epub", "DRM"),
        (notebook({"cell_type": "code", "source": "1"})[:-9], "a.ipynb", "truncated"),
        (b"[1]", "a.ipynb", "no cells"),
        (b",,\n", "a.csv", "holds no text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_names_its_cause(body, name, reason):
    document = read(body, name)
    assert not document.markdown
    assert reason in document.reason


def test_an_archive_is_refused_before_it_is_unpacked(monkeypatch):
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", limits.MIB)
    reason = read(docx("a" * limits.MIB), "a.docx").reason
    assert reason == "unpacked, it is over the limit of 1 MiB"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        'item,cost\ncafé,"1,5"\ntea,2',
        "item;cost\r\ncafé;1,5\r\n;\r\n\r\ntea;2;\r\n",
        "item\tcost\rcafé\t1,5\rtea\t2\r",
        "sep=:\nitem:cost\ncafé:1,5\ntea:2\n",
    ],
)
def test_csv_as_spreadsheets_save_it(text, encoding):
    assert read(text.encode(encoding), "a.csv", "text/csv; charset=UTF-8").markdown == TABLE


def test_a_title_above_the_header_is_a_paragraph():
    document = read("Costs;\n\nitem;cost\ncafé;1,5\ntea;2".encode(), "a.csv")
    assert (document.title, document.markdown) == ("Costs", f"Costs\n\n{TABLE}")


def test_a_cell_stays_one_cell_of_text():
    html = as_html(read(f'a,b\n"x|y\nz",{MARKUP}\n\\|<i>,c\\'.encode(), "a.csv"))
    assert "<td>x|y z</td>" in html
    assert "<td>\\|&lt;i&gt;</td>" in html
    assert not any(tag in html for tag in ("<script", "<b>", "<a "))


def test_a_notebook_is_prose_and_code():
    prose = "# Sums\n\nOf $a_1 * b_1 \\\\ c$, <b>see</b> [this](b).<script>go()</script>"
    outputs = [
        {"output_type": "stream", "text": ["\x1b[31m3\n"]},
        {"data": {"image/png": "AAAA", "text/plain": "<Figure size 1x1>"}},
        {"ename": "KeyError", "evalue": "'a'"},
    ]
    body = notebook(
        {"cell_type": "markdown", "source": prose},
        {"cell_type": "code", "source": ["if a:\n", "    print(1 + 2)"], "outputs": outputs},
    )
    document = read(body, "get")
    assert (document.format, document.title) == ("notebook", "Sums")
    assert document.markdown.split("\n\n") == [
        "# Sums",
        "Of $a_1 * b_1 \\\\ c$, **see** [this](http://a.org/b).",
        "```python\nif a:\n    print(1 + 2)\n```",
        "```text\n3\n```",
        "```text\nKeyError: 'a'\n```",
    ]


@pytest.mark.parametrize(
    ("row", "encoding"),
    [("Łukasz Żółć;Łódź Śródmieście", "cp1250"), ("Иван Петров;Москва", "cp1251")],
)
def test_csv_in_another_code_page(row, encoding):
    assert row.replace(";", " | ") in read(f"a;b\n{row}".encode(encoding), "a.csv").markdown


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "titles",
    [
        ['"Rolling in the Deep', "Alien"],
        ['"Rolling in the Deep', '"Alien'],
        ['"Heroes" live', 'A 12" single'],
        ['"', "Alien"],
    ],
)
def test_a_quote_that_closes_no_cell_is_text(titles, delimiter):
    rows = [["id", "title", "year"], *([str(n), title, "1979"] for n, title in enumerate(titles))]
    markdown = read("\n".join(map(delimiter.join, rows)).encode(), "a.csv").markdown
    assert markdown.split("\n")[2:] == [f"| {' | '.join(row)} |" for row in rows[1:]]


def test_quoted_cells_beside_a_lone_quote_are_still_read():
    markdown = read(b'a,b\n"1,5","open\n "say ""hi""" ,"x\ny"\n', "a.csv").markdown
    assert markdown.split("\n")[2:] == ['| 1,5 | "open |', '| say "hi" | x y |']


def test_two_stray_quotes_in_a_tsv_file_join_no_rows():
    markdown = read(b'a\tb\n1\t"open\n2\t12"\n3\t"x\ny"\n', "a.tsv").markdown
    assert markdown.split("\n")[2:] == ['| 1 | "open |', '| 2 | 12" |', "| 3 | x y |"]


def test_a_long_cell_is_read():
    assert "x" * 200_000 in read(b"a,b\n1," + b"x" * 200_000, "a.csv").markdown
    markdown = read(b'a,b\n1,"' + b"x; y\n" * 100_000 + b'"\n2,z', "a.csv").markdown
    assert markdown.split("\n")[2:] == [f"| 1 |{' x; y' * 100_000} |", "| 2 | z |"]


FRAME = "<style>td {color: red}</style><table><tr><th>a<th>b<tr><td>1<td>2</table>"


@pytest.mark.parametrize(
    ("data", "shown"),
    [
        ({"text/html": FRAME}, "| a | b |\n| --- | --- |\n| 1 | 2 |"),
        ({"text/html": FRAME, "text/plain": "a ...\n1 ..."}, "| a | b |\n| --- | --- |\n| 1 | 2 |"),
        (
            {"text/html": "<script>draw()</script>", "text/plain": "Chart(3)"},
            "```text\nChart(3)\n```",
        ),
        ({"text/latex": r"$\frac{a_1}{2}$", "text/plain": "<Math object>"}, r"$\frac{a_1}{2}$"),
        (
            {"text/latex": r"\begin{align}a\end{align}"},
            "```latex\n\\begin{align}a\\end{align}\n```",
        ),
        ({"application/json": {"a": 1}, "text/plain": "<JSON object>"}, '```json\n{"a": 1}\n```'),
        ({"text/plain": "<Response [200]>"}, "```text\n<Response [200]>\n```"),
    ],
)
def test_a_notebook_keeps_an_output_in_its_fullest_form(data, shown):
    body = notebook({"cell_type": "code", "source": "x", "outputs": [{"data": data}]})
    assert read(body, "a.ipynb").markdown == f"```python\nx\n```\n\n{shown}"
