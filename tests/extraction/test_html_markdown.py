import pytest

from hivecrawl.core.pages import ExtractOptions
from hivecrawl.extraction.html.read import read_html


def page_of(html, content_type=None):
    return read_html(
        html.encode(),
        "https://example.org/a/",
        content_type,
        ExtractOptions(content_selector="body"),
    )


CODE = {
    "language on code": ('<pre><code class="language-c++">x;</code></pre>', "```c++\nx;\n```"),
    "language on a wrapper": (
        '<div class="highlight-python3"><div class="highlight"><pre>x</pre></div></div>',
        "```python3\nx\n```",
    ),
    "no language": ('<div class="highlight-default"><pre>x</pre></div>', "```\nx\n```"),
    "markup as language": ('<pre data-lang="a`<b>">x</pre>', "```\nx\n```"),
    "fence inside": ("<pre>```\nx\n```</pre>", "````\n```\nx\n```\n````"),
    "numbers as spans": (
        '<pre><span class="ln">1</span>a\n<span class="ln">2</span>b',
        "```\na\nb\n```",
    ),
    "numbers as a column": ("<table><tr><td><pre>1\n2</pre><td><pre>a\nb</pre>", "```\na\nb\n```"),
    "gutter class on the code": ('<pre class="line-numbers">a = 1</pre>', "```\na = 1\n```"),
    "copy button": ("<div><button>Copy</button><pre>a<button>Copy</button></pre>", "```\na\n```"),
    "lines as divs": ("<pre><div>a</div><div><br></div><div>  b</div></pre>", "```\na\n\n  b\n```"),
    "lines as spans": (
        '<pre><span class="line">a</span><span class="line">b</span>',
        "```\na\nb\n```",
    ),
    "no pre": (
        '<div class="fragment"><div class="line">a</div>\n<div class="line"> b</div></div>',
        "```\na\n b\n```",
    ),
    "escapes": ("<pre>a\x1b[31mb&#7;\u202ec</pre>", "```\nabc\n```"),
}
PROSE = {
    "spaces leave emphasis": ("a<b> b </b>c", "a **b** c"),
    "punctuation leaves emphasis": ("<b>请记住：</b>浇水", "**请记住**：浇水"),
    "snake case": ("a_b and _c_", r"a_b and \_c\_"),
    "line breaks": ("a<br>- b<br><br>c", "a  \n\\- b\n\nc"),
    "exponent": ("10<sup>-3</sup> on the 2<sup>nd</sup>", "10⁻³ on the 2nd"),
    "ruby": ("<ruby>漢<rp>(</rp><rt>かん</rt><rp>)</rp></ruby>字", "漢字"),
    "permalink": ('<h2 id="a">A<a href="#a">¶</a></h2>', "## A"),
    "hidden": ('a<span hidden>b</span><p style="display: none">c</p>', "a"),
    "collapsed answer": ('<div class="accordion-panel" hidden>a</div>', "a"),
    "terminal escape": ("a\x1b]0;b\x07 <\x00\x01b>", r"a \<b>"),
}
LINKS = {
    "fragment": ('<a href="b#c">d</a>', "[d](https://example.org/a/b#c)"),
    "base": ('<base href="/z/"><a href="b">d</a>', "[d](https://example.org/z/b)"),
    "script": ('<a href=" Java\nScript:go()">d</a> <a href="data:text/html,x">e</a>', "d e"),
    "credentials": ('<a href="//me:secret@example.net/">d</a>', "[d](https://example.net/)"),
    "around blocks": (
        '<a href="/b"><h3>c</h3><p>d</p></a>',
        "### [c](https://example.org/b)\n\n[d](https://example.org/b)",
    ),
    "lazy image": (
        '<img src="data:," data-src="i.png" alt="[j]"><noscript><img src="i.png"></noscript>',
        r"![\[j\]](https://example.org/a/i.png)",
    ),
    "tracking pixel": ('a<img src="p.gif" width="1" height="1">', "a"),
}
STRUCTURES = {
    "lists": ('<ol start="3"><li>a<ul><li>b</ul><li>c</ol>', "3. a\n   - b\n4. c"),
    "list directly in a list": ("<ul><li>a</li><ul><li>b</ul></ul>", "- a\n  - b"),
    "terms": ("<dl><dt>a<dd>b<dd>c<dt>d<dd>e</dl>", "- a\n\n  b\n\n  c\n\n- d\n\n  e"),
    "spans": (
        '<table><tr><th colspan="2">a<th>b<tr><td rowspan="2">c<td>d|<td>e<tr><td>f<td>g</table>',
        "| a |  | b |\n| --- | --- | --- |\n| c | d\\| | e |\n| c | f | g |",
    ),
    "code in a row": (
        "<table><tr><th>a<th>b<tr><td>c<td><pre>d\n e</pre></table>",
        "| a | b |\n| --- | --- |\n\nc\n\n```\nd\n e\n```",
    ),
}
FORMULAS = {
    "MathML": (
        "<math><mfrac><mi>a</mi><msup><mi>b</mi><mn>2</mn></msup></mfrac></math>",
        r"$\frac{a}{b^{2}}$",
    ),
    "MathJax source": (r'<div class="math">\[a_1 \le b\]</div>', r"$$a_1 \le b$$"),
    "MathJax script": ('a <script type="math/tex">x^2</script>', "a $x^2$"),
    "hidden beside its picture": (
        '<span class="mwe-math-element"><span style="display: none"><math alttext="x+1"></math>'
        '</span><img src="x.svg" alt="x+1"></span>',
        "$x+1$",
    ),
    "markup inside": ('<math alttext="<img src=x>[a](b)"></math>', "$< img src=x>[a] (b)$"),
}
CASES = CODE | PROSE | LINKS | STRUCTURES | FORMULAS


@pytest.mark.parametrize(("html", "markdown"), CASES.values(), ids=CASES)
def test_markdown(html, markdown):
    assert page_of(html).markdown == markdown


def test_xhtml_has_self_closed_tags_and_cdata():
    html = '<html><head><script src="a.js"/></head><body><b/>a<pre><![CDATA[b<c]]></pre></body>'
    assert page_of(html, "application/xhtml+xml").markdown == "a\n\n```\nb<c\n```"


def test_anchors_of_headings():
    html = """<h1 id="own">A <code>b</code></h1> <h2><a name="inner"></a>C</h2> <p>text</p>
        <a id="before"></a><h2>D</h2> <section id="opened"><div><h2>E</h2></div><h3>F</h3>"""
    assert page_of(html).metadata["anchors"] == [
        ["A b", "own"], ["C", "inner"], ["D", "before"], ["E", "opened"],
    ]  # fmt: skip


LETTERED = {
    "letters": ('<ol type="A"><li>x<li>y</ol>', "- A. x\n- B. y"),
    "past z": ('<ol type="a" start="26"><li>x<li>y</ol>', "- z. x\n- aa. y"),
    "numerals": ('<ol type="i" start="4"><li>x<li value="49">y</ol>', "- iv. x\n- xlix. y"),
    "by a style": ('<ol type="a" style="list-style: upper-roman"><li>x</ol>', "- I. x"),
    "by a class": ('<ol class="loweralpha simple"><li>x</ol>', "- a. x"),
    "nested": ('<ol type="a"><li>x<ol><li>y</ol><li>z</ol>', "- a. x\n  1. y\n- b. z"),
    "before code": ('<ol type="a"><li><pre>x</pre></ol>', "- a.\n\n  ```\n  x\n  ```"),
    "zero has no letter": ('<ol type="a" start="0"><li>x</ol>', "0. x"),
    "with markers of its own": ('<ol type="a" style="list-style:none"><li>(a) x</ol>', "1. (a) x"),
    "bullets": ('<ul type="a"><li>x</ul>', "- x"),
}


@pytest.mark.parametrize(("html", "markdown"), LETTERED.values(), ids=LETTERED)
def test_a_list_keeps_its_letters_and_numerals(html, markdown):
    assert page_of(html).markdown == markdown


@pytest.mark.parametrize(
    ("first", "second", "is_header"),
    [
        ("<td><p><b>Van</b><td><strong>Fare</strong> <b>(£)</b>", "<td><b>a</b><td>b", True),
        ("<td><td><b>Fare</b>", "<td>a<td>b", True),
        ("<td><b>Van</b><td>£27", "<td>a<td>b", False),
        ("<td><b>Van</b><td>", "<td>a<td>b", False),
        ("<td><b>Van</b><td><b>£27</b> or <b>£50</b>", "<td>a<td>b", False),
        ("<td><b>Van</b><td><b>£27</b>", "<td><b>a</b><td><b>b</b>", False),
    ],
)
def test_a_first_row_that_bold_sets_apart_is_the_header(first, second, is_header):
    lines = page_of(f"<table><tr>{first}<tr>{second}</table>").markdown.splitlines()
    assert (lines[0] != "|  |  |") == is_header
    assert len(lines) == 4 - is_header
