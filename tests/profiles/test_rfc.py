import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from hivecrawl.core.pages import ExtractOptions, Page
from hivecrawl.extraction.text.read import read_text
from hivecrawl.profiles.chain import make_document

FRONT = """

Network Working Group                                          A. Writer
Request for Comments: 99999                                  Example Org
Obsoletes: 99990, 99991,                                  B. Editor, Ed.
           99992                                            1 April 2001
Category: Informational


                  The Kettle Status Protocol for Low-
                            Powered Kitchens

"""
PAGE_BREAK = """


Writer                       Informational                      [Page 1]
\f
RFC 99999                Kettle Status Protocol               April 2001


"""
FULL = "   A client asks the kettle once, and the kettle answers it with a"
PROSE = f"{FULL}\n   single line.\n"
JOINED = f"{FULL.strip()} single line."


def document(text, url="https://example.org/memo"):
    return make_document(
        read_text(text.encode(errors="replace"), url, "text/plain", ExtractOptions())
    )


def body(text):
    """The Markdown of a text that stands in a first section."""
    markdown = document(f"{FRONT}1.  Start\n\n{text}").markdown
    return markdown.partition("## 1. Start\n\n")[2]


def test_front_matter():
    found = document(f"{FRONT}Abstract\n\n{PROSE}")
    assert found.title == "The Kettle Status Protocol for Low-Powered Kitchens"
    assert found.markdown == (
        f"# {found.title}\n\n- Network Working Group\n- Request for Comments: 99999\n"
        "- Obsoletes: 99990, 99991, 99992\n- Category: Informational\n"
        f"- A. Writer, Example Org\n- B. Editor, Ed.\n- 1 April 2001\n\n## Abstract\n\n{JOINED}"
    )
    assert {key: value for key, value in found.metadata.items() if value} == {
        "rfc_number": 99999,
        "published": "2001-04-01",
        "author": "A. Writer; B. Editor, Ed.",
        "category": "Informational",
        "obsoletes": [99990, 99991, 99992],
    }


@pytest.mark.parametrize(
    "text",
    [
        "Kettles are described in RFC 99999, a Request for Comments: 99999 is its number.",
        f"Here is the memo that you asked for:\n{FRONT}",
        "RFC: 12\nTitle: A faster build\nDate:  March 2020\n",
    ],
)
def test_a_mention_is_not_an_rfc(text):
    assert document(text).profile == "text"


def test_known_by_its_address():
    found = document(PROSE, "https://example.org/rfc/rfc12.txt")
    assert (found.profile, found.metadata["rfc_number"], found.markdown) == ("rfc", 12, JOINED)


@pytest.mark.parametrize(
    ("url", "profile"),
    [
        ("https://www.rfc-editor.org/rfc/rfc9110.html", "rfc"),
        ("https://www.rfc-editor.org/info/rfc9110", "html"),
        ("https://example.org/blog/rfc9110", "html"),
    ],
)
def test_real_html_is_left_as_it_was_read(url, profile):
    found = make_document(Page(url, "html", title="HTTP", markdown="| a |\n|---|"))
    assert (found.profile, found.title, found.markdown) == (profile, "HTTP", "| a |\n|---|")


def test_html_wrapped_text_needs_no_form_feeds():
    text = f"{FRONT}{FULL}{PAGE_BREAK}   single line.\n"
    wrapped = Page("https://example.org/memo", "html", plain_text=text.replace("\f", ""))
    assert make_document(wrapped).markdown == document(text).markdown
    assert document(text).markdown.endswith(JOINED)


def test_running_headers_of_any_form_go():
    turn = "\n\n[Page 2]\n\f\nApril 2001\n                    Kettle Protocol\n\n"
    assert body(turn.join([PROSE] * 4)) == "\n\n".join([JOINED] * 4)


def test_text_straight_under_a_running_header_stays():
    assert body("\fKettles\n\fKettles\n\fKettles\n   The lid is open.") == "The lid is open."


CASES = {
    "paragraphs that a page break parts": (PROSE + PAGE_BREAK + PROSE, f"{JOINED}\n\n{JOINED}"),
    "a stray blank line": (
        f"{FULL}\n{FULL}\n\n   single line of text that is not long.\n",
        f"{FULL.strip()} {FULL.strip()} single line of text that is not long.",
    ),
    "hyphens": (
        "   The temperature that the kettle reports to clients is percent-\n"
        "   encoded, and a client that wants to know the water's own tem-\n"
        "   perature has to decode it, whether it asks in the time pre-\n"
        "   or post-boiling.\n",
        "The temperature that the kettle reports to clients is percent-encoded, and a client that "
        "wants to know the water's own temperature has to decode it, whether it asks in the time "
        "pre- or post-boiling.",
    ),
    "justified text": (
        "   The   kettle  is  not   to  be  asked  again  until  it  has  cooled\n"
        "   down,  and  a   client   that   does   so  is  sent  the  status  of\n"
        "   an error.\n",
        "The kettle is not to be asked again until it has cooled down, and a client that does so "
        "is sent the status of an error.",
    ),
    "markup in prose": (
        "   Use <b>, *stars* and [a](b) as typed [RFC1].\n",
        r"Use \<b>, \*stars\* and [a]\(b) as typed [RFC1].",
    ),
    "headings": (
        "1.1  A Heading So Long That It Has to Go On in the Line Below Its\n     Number\n\n"
        f"{PROSE}\n   1.1.1.  Indented\n\nAppendix A.  More\n\nA.1.  Still More\n{PROSE}",
        "### 1.1 A Heading So Long That It Has to Go On in the Line Below Its Number\n\n"
        f"{JOINED}\n\n#### 1.1.1. Indented\n\n## Appendix A. More\n\n"
        f"### A.1. Still More\n\n{JOINED}",
    ),
    "contents": (
        "Table of Contents\n\n"
        "   2.  Status 200 . . . . . . . . . . . . . . . . . . . . . . . . .  4\n"
        "     2.1.  A Heading So Long That It Has to Go On in the Line\n"
        "           Below ..................................................10\n"
        "     2.2.  A Heading That Leaves No Room for the Dots That Lead  . 11\n"
        "   Index  . . . . . . . . . . . . . . . . . . . . . . . . . . . . . 12\n\n"
        "2.  Status 200\n",
        "## Table of Contents\n\n- 2\\. Status 200\n"
        "  - 2.1. A Heading So Long That It Has to Go On in the Line Below\n"
        "  - 2.2. A Heading That Leaves No Room for the Dots That Lead\n- Index\n\n"
        "## 2. Status 200",
    ),
    "lists": (
        "   The steps are:\n"
        "   1.  Fill the kettle with as much water as the client has asked\n       for.\n"
        "   2.  Wait.\n\n       o  Watch it.\n\n          a.  Or do not.\n\n"
        "       It boils in the end.\n\n         wait = 1*DIGIT\n",
        "The steps are:\n\n1. Fill the kettle with as much water as the client has asked for.\n"
        "2. Wait.\n   - Watch it.\n     - a. Or do not.\n\n   It boils in the end.\n\n"
        "   ```\n   wait = 1*DIGIT\n   ```",
    ),
    "terms": (
        "   spout\n      The way out of a kettle.\n\n"
        "   Lid:  1 bit.  This is set when the lid of the kettle is open, and\n"
        "      clear when it is shut.\n",
        "**spout**\n\nThe way out of a kettle.\n\n"
        "Lid: 1 bit. This is set when the lid of the kettle is open, and clear when it is shut.",
    ),
    "references": (
        '   [KETTLE]   Writer, A., "Kettles", 2000, <https://example.org/kettle-\n'
        "              status/\n              index.html>.\n\n"
        '   [A-LONG-LABEL]\n              Editor, B., "Lids", 1999.\n',
        '[KETTLE] Writer, A., "Kettles", 2000, <https://example.org/kettle-status/index.html>.\n\n'
        '[A-LONG-LABEL] Editor, B., "Lids", 1999.',
    ),
    "addresses": (
        "Author's Address\n\n   A. Writer\n   Example Org\n",
        "## Author's Address\n\nA. Writer  \nExample Org",
    ),
    "a grammar over a page break": (
        f'      status = "cold"{PAGE_BREAK}             / "warm"\n\n      reply  = status\n',
        '```\nstatus = "cold"\n       / "warm"\n\nreply  = status\n```',
    ),
    "an aside": (
        f"   |{FULL[1:]}\n   |  single line.\n   |\n   |  That is all.\n",
        f"> {JOINED}\n>\n> That is all.",
    ),
    "syntax in a heading": ("1.1.  Expansion: {;var}\n", "### 1.1. Expansion: {;var}"),
    "a caption": (
        "   +---+\n   | a |\n   +---+\n\n              Figure 1: A Box\n",
        "```\n+---+\n| a |\n+---+\n```\n\nFigure 1: A Box",
    ),
}


@pytest.mark.parametrize(("text", "markdown"), CASES.values(), ids=CASES)
def test_layout(text, markdown):
    assert body(text) == markdown


LISTINGS = {
    "packet": " 0                   1\n 0 1 2 3 4 5 6 7 8 9 0 1\n+-+-+-+-+-+-+-+-+-+-+-+-+\n"
    "|  Type |    Length     |\n+-+-+-+-+-+-+-+-+-+-+-+-+",
    "message": "GET /kettle HTTP/1.1\nHost: example.org\n\nHTTP/1.1 200 OK\nServer: a kettle\n\n"
    "The water has boiled.\n--end--",
    "dialogue": "C: Is the water in the kettle that is on the stove ready to be poured?\nS: No.",
    "json": '{\n  "status": "The water in the kettle is not as warm as it should be.",\n\n'
    '  "lid": true\n}',
    "table": "Value   Meaning\n-----   -------\n0       The water is cold.\n1       It is warm.",
    "struct": "struct {\n    /* The temperature of the water in the kettle, as it was last\n"
    "       measured by the sensor. */\n    uint8 degrees;\n} Status;",
    "module": "kettleLid OBJECT-TYPE\n    SYNTAX      Integer32\n    DESCRIPTION\n"
    '        "The state of the lid of the kettle, as it was last seen by\n        the agent.\n\n'
    '        It is one when the lid is open, and it is zero when the lid\n        is shut."\n'
    "    ::= { kettle 1 }",
    "tree": "module: kettle\n  +--rw lid\n     +--rw open?   boolean",
    "marked": "<CODE BEGINS>\nA line.\n\nAnother line of the code.\n<CODE ENDS>",
    "backticks": "fence = ``` / ````",
}


@pytest.mark.parametrize("listing", LISTINGS.values(), ids=LISTINGS)
def test_a_listing_is_fenced_exactly(listing):
    indented = re.sub(r"(?m)^(?=.)", "   ", listing)
    tokens = MarkdownIt().parse(body(f"{PROSE}\n{indented}\n\n{PROSE}"))
    assert [token.content for token in tokens if token.content] == [JOINED, f"{listing}\n", JOINED]


def test_cited_urls_are_links():
    text = f"{FRONT}   See <https://example.org/lids#open> for the lids.\n"
    assert document(text).links == ["https://example.org/lids"]


PIECES = [
    *("\n", "\n", "\n\n", "\n\n", "   ", "   ", " ", "\t", "\f", "\xa0", "\u3000", PAGE_BREAK),
    *(FULL, "Kettle", "lid", "the ", ".", ":", "1. ", "1.1 ", "2) ", "- ", "* ", "[KEY] ", " = "),
    *("```", "~~~", "+---+", "|", "<b>", "<https://example.org/>", "\\", "#", "_", "&amp;", "]("),
    *("\nTable of Contents\n", "\nAuthor's Address\n", " . . . 4", "<CODE BEGINS>", "<CODE ENDS>"),
]


def words(text):
    return Counter(re.findall("Kettle|kettle|lid|KEY|<b>|&amp;", text))


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=40))
def test_any_text_keeps_its_words_and_gains_no_html(pieces):
    tokens = MarkdownIt().enable("table").parse(body("".join(pieces)))
    leaves = [leaf for token in tokens for leaf in token.children or [token]]
    assert not [leaf for leaf in leaves if leaf.type.startswith("html")]
    kept = "".join(piece for piece in pieces if piece != PAGE_BREAK)
    assert not words(kept) - words("".join(leaf.content for leaf in leaves))
