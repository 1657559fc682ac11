from collections.abc import Sequence

import pytest
from markdown_it import MarkdownIt

import hivecrawl
from hivecrawl.core.errors import UnreadableError
from hivecrawl.core.pages import ExtractOptions, Link, Page
from hivecrawl.extraction.pdf.read import read_pdf
from hivecrawl.search.chunks import chunks_of
from tests.support.pdfs import Text, lines, pdf

URL = "https://example.org/files/guide.pdf"
PROSE = (
    "The keeper opens the hive in spring and looks at every frame for eggs and stores.\n"
    "A colony that has too little of either is fed with syrup until the willows bloom.\n"
    "Later visits are shorter, since the bees are then better left to their own work."
)
CODE = "def weigh(hive):\n    for frame in hive:\n        total += frame.mass\n\n    return   total"


def read(body: bytes) -> Page:
    return read_pdf(body, URL, "application/pdf", ExtractOptions())


def markdown(*pages: Sequence[Text]) -> str:
    return read(pdf(pages)).markdown


def bold(top: float, text: str, size: float = 16, left: float = 72) -> Text:
    return Text(top, text, left, "Helvetica-Bold", size)


def test_a_listing_keeps_its_indents_and_blank_lines() -> None:
    text = markdown(lines(200, PROSE) + lines(250, CODE, 90, "Courier") + lines(330, PROSE))
    assert f"\n\n```\n{CODE}\n```\n\n" in text


def test_a_listing_goes_on_over_a_page_break() -> None:
    start, end = CODE.replace("\n\n", "\n").split("\n        ")
    first = lines(200, PROSE) + lines(640, start, 90, "Courier")
    second = lines(150, f"        {end}", 90, "Courier") + lines(200, PROSE)
    assert f"```\n{start}\n        {end}\n```" in markdown(first, second)


def test_typewritten_prose_is_not_fenced() -> None:
    assert markdown(lines(200, PROSE, font="Courier")) == PROSE.replace("\n", " ")


def test_a_paragraph_goes_on_over_a_page_break_without_its_hyphen() -> None:
    first = lines(620, f"{PROSE}\nIn autumn the honey is taken off and the entrance is nar-")
    assert "is narrowed against mice." in markdown(first, lines(150, "rowed against mice."))


def test_a_compound_keeps_its_hyphen() -> None:
    text = "Every well-fed colony lives through the winter, and in May a well-\nfed one swarms."
    assert markdown(lines(200, text)).count("well-fed") == 2


def test_a_table_goes_on_without_its_repeated_header() -> None:
    def table(top: int, rows: list[str]) -> list[Text]:
        head = [bold(top, name, 10, 72 + 150 * n) for n, name in enumerate(["Hive", "Site", "Kg"])]
        cells = [
            (y, x, cell) for y, row in enumerate(rows, 1) for x, cell in enumerate(row.split())
        ]
        return head + [Text(top + 16 * y, cell, 72 + 150 * x) for y, x, cell in cells]

    first = lines(200, PROSE) + table(600, ["Ash north 31", "Elm south 28", "Oak west 40"])
    text = markdown(first, table(150, ["Yew east 22", "Fir north 35", "Box south 19"]))
    assert "| Oak | west | 40 |\n| Yew | east | 22 |" in text


def test_the_outline_names_the_headings_and_the_others_are_demoted() -> None:
    names = ["Spring", "Summer", "Autumn"]
    pages = [[bold(150, name), *lines(180, PROSE)] for name in names]
    pages[1] += [bold(260, "Take care", 13), *lines(290, PROSE)]
    page = read(pdf(pages, [(name, n) for n, name in enumerate(names, 1)]))
    found = [line for line in page.markdown.split("\n") if line.startswith(("#", "*"))]
    assert found == ["# Spring", "# Summer", "**Take care**", "# Autumn"]


@pytest.mark.parametrize(
    ("given", "title"), [("Bees", "Bees"), ("", "Spring"), ("Microsoft Word - a.doc", "Spring")]
)
def test_the_title_is_the_files_own_or_the_first_heading(given: str, title: str) -> None:
    assert read(pdf([[bold(150, "Spring"), *lines(180, PROSE)]], title=given)).title == title


def test_running_headers_and_page_numbers_are_dropped() -> None:
    pages = [
        [Text(40, "The Bee Book"), *lines(200, PROSE), Text(750, str(n + 7), 300)] for n in range(4)
    ]
    assert markdown(*pages) == "\n\n".join([PROSE.replace("\n", " ")] * 4)


def test_figures_in_a_margin_that_do_not_count_the_pages_stay() -> None:
    totals = [f"Total due: {amount} euros" for amount in (45, 112, 8, 73)]
    pages = [
        [Text(40, f"Page {n} of 4, bills"), *lines(200, PROSE), Text(720, total)]
        for n, total in enumerate(totals, 1)
    ]
    text = markdown(*pages)
    assert all(total in text for total in totals) and "bills" not in text


def test_slides_keep_a_title_that_recurs() -> None:
    slides = [[bold(50, "Results", 24), *lines(150, PROSE)]] * 4
    assert read(pdf(slides, size=(720, 405))).markdown.count("# Results") == 4


def test_two_columns_are_read_one_after_the_other() -> None:
    left = "\n".join(f"the left column has a line that is number {n} of all" for n in range(20))
    text = markdown(lines(150, left) + lines(150, left.replace("left", "right"), 330))
    assert text.rindex("left") < text.index("right")


def test_links_are_content_links() -> None:
    page = read(pdf([[*lines(200, PROSE), Text(300, "the forms", url="../forms.html")]]))
    assert page.links == [Link("https://example.org/forms.html", in_content=True)]
    assert page.markdown.endswith("[the forms](https://example.org/forms.html)")


@pytest.mark.parametrize("url", ["javascript:alert(1)", " JavaScript:x", "file:///a", "data:,x"])
@pytest.mark.parametrize("font", ["Times-Roman", "Helvetica-Bold", "Courier"])
def test_text_stays_text(url: str, font: str) -> None:
    text = "Write <script>x()</script> or [a](javascript:x) or ``` or $a_{<b>}$ <img src=x>."
    texts = [*lines(200, PROSE), *lines(260, text, font=font), Text(300, "here", url=url)]
    page = read(pdf([texts]))
    html = MarkdownIt("commonmark").render(page.markdown)
    assert "&lt;script&gt;" in html
    assert not any(tag in html for tag in ("<script", "<a ", "<img", "<b>"))
    assert not page.links


def test_a_long_file_is_read_whole() -> None:
    page = read(pdf([[Text(300, f"This is sheet {n}.")] for n in range(1, 1004)]))
    assert page.markdown.endswith("This is sheet 1003.")
    assert page.metadata["pages"] == len(page.metadata["page_offsets"]) == 1003


def test_scans_among_text_are_counted_and_blank_pages_are_not() -> None:
    assert read(pdf([lines(200, PROSE), None, [], None])).metadata["scanned_pages"] == 2


KEYS = f"/O <{'1' * 64}> /U <{'2' * 64}>"
LOCK = f"/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 {KEYS} >>"
WHOLE = pdf([lines(200, PROSE)] * 3)
BAD = {
    "scanned": pdf([None, None]),
    "password-protected": pdf([lines(200, PROSE)], trailer=LOCK),
    "truncated": WHOLE[: len(WHOLE) // 2],
    "is truncated": WHOLE + b"20 0 obj\n<< /Type",
    "damaged": b"%PDF-1.4\nnothing\n%%EOF",
    "no text": pdf([[]]),
    "not a PDF": b"PK\x03\x04",
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_file_names_its_cause(cause: str) -> None:
    with pytest.raises(UnreadableError, match=cause):
        read(BAD[cause])


def test_a_chunk_cites_the_page_on_which_it_starts() -> None:
    def page(name: str) -> list[Text]:
        return lines(200, f"{name} comes next in the year.\n{PROSE}")

    body = pdf([page("Spring"), None, page("Summer"), page("Autumn")])
    record = hivecrawl.extract(body, url=URL, content_type="application/pdf").record()
    cited = [(chunk.markdown.split()[0], chunk.url) for chunk in chunks_of([record], 300)]
    pages = {"Spring": 1, "Summer": 3, "Autumn": 4}
    assert cited == [(name, f"{URL}#page={n}") for name, n in pages.items()]


def test_the_parts_of_one_long_block_cite_their_own_pages() -> None:
    text = "```\n" + "\n".join(f"line {n:03}" for n in range(100)) + "\n```"
    record = {
        "url": URL,
        "markdown": text,
        "metadata": {"page_offsets": [0, text.index("line 050")]},
    }
    for chunk in chunks_of([record], 200):
        assert chunk.url == f"{URL}#page={1 + (int(chunk.markdown[9:12]) >= 50)}"
