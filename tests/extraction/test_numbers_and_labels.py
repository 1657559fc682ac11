"""Markup in which a careless reading changes a number, a line of code or a label."""

import pytest
from markdown_it import MarkdownIt

from hivecrawl.core.pages import ExtractOptions
from hivecrawl.extraction.html.read import read_html


def written(html):
    options = ExtractOptions(content_selector="body")
    return read_html(
        html.encode(), "https://example.org/", "text/html; charset=utf-8", options
    ).markdown


def code(text, language=""):
    return f"```{language}\n{text}\n```"


def chtml(kind, character):
    return f'<mjx-{kind}><mjx-c class="mjx-c{ord(character):X}"></mjx-c></mjx-{kind}>'


def svg(kind, character, height=0):
    glyph = f'<use data-c="{ord(character):X}"></use>'
    return f'<g data-mml-node="{kind}" transform="translate(9,{height})">{glyph}</g>'


SCRIPTS = {
    "in code": ("<code>2<sup>32</sup></code><pre>2<sup>n</sup></pre>", f"`2³²`\n\n{code('2^n')}"),
    "exponents": (
        "10<sup>–3</sup>, 10<sup>1.5</sup>, 2<sup><i>n</i>-1</sup>, A<sup>T</sup>A",
        "10⁻³, 10^1.5, 2^(n-1), A^(T)A",
    ),
    "indexes": ("log<sub>2</sub>8, 101<sub>2</sub>, N<sub>left</sub>", "log₂8, 101₂, N_left"),
    "words and prices": (
        "H<sub>2</sub>O, 2<sup>e</sup>, $9<sup>.99</sup>, rain<sup>b</sup>, X<sup>TM</sup>",
        "H2O, 2e, $9.99, rainb, XTM",
    ),
}
FORMULAS = {
    "MathJax 3 as boxes": (
        f"<mjx-container><mjx-math><mjx-msubsup>{chtml('mi', '𝑥')}<mjx-script>{chtml('mn', '2')}"
        f"<mjx-spacer></mjx-spacer>{chtml('mi', 'i')}</mjx-script></mjx-msubsup></mjx-math>",
        "$x_{i}^{2}$",
    ),
    "MathJax 3 as a picture": (
        '<mjx-container display="true"><svg><g data-mml-node="munderover">'
        f"{svg('mo', '∑')}{svg('mn', '1', -900)}{svg('mi', 'n', 900)}</g></svg>",
        "$$∑_{1}^{n}$$",
    ),
    "glyphs that are no characters": (
        '<mjx-container><mjx-mi><mjx-c class="mjx-cD800"></mjx-c><mjx-c class="mjx-c00"></mjx-c>a',
        "$a$",
    ),
    "MathJax 2": (
        '<span class="MathJax"><nobr>a2</nobr><math><mi>a</mi></math></span>'
        '<script type="math/tex">a^2</script>',
        "$a^2$",
    ),
    "a binomial": ('<math><mfrac linethickness="0"><mi>n</mi><mi>k</mi>', r"${n \atop k}$"),
    "in attributes": ('<span data-tex="a_1"></span> <img class="latex" alt="b^2">', "$a_1$ $b^2$"),
    "an attribute that is a setting": ('<div data-math="katex">Text</div>', "Text"),
    "numbered": (
        r'<div class="math"><span class="eqno">(1)<a href="#e">¶</a></span>\[a \le b\]</div>',
        r"$$a \le b \tag{1}$$",
    ),
    "in prose": (r"*\(a_1\), $x \le y$, $$\frac12$$", r"\*$a_1$, $x \le y$, $$\frac12$$"),
    "dollars and patterns": (r"$5 *or* $6, \(ab*\)", r"$5 \*or\* $6, \\(ab\*\\)"),
    "markup in prose": (r"$\le &lt;b>[a](b)$", r"$\le < b>[a] (b)$"),
}
DIFFS = {
    name: (html, code("-a\n+b", "diff"))
    for name, html in {
        "words": '<pre><i class="line-remove -mx-5">a</i>\n<i class="line-add -mx-5">b</i>',
        "camel case": '<pre><i class="lineRemoved_x">a</i>\n<i class="lineAdded_y">b</i>',
        "flags": '<pre><div data-removed="true" data-added="false">a</div><div data-added>b</div>',
        "struck out": "<pre><s>a</s>\n<ins>b</ins>",
        "rows": '<table><tr class="del-code"><td class="lines-code">a'
        '<tr class="add-code"><td class="lines-code">b',
        "cgit": '<table class="diff"><td><div class="del">-a</div><div class="add">+b</div>',
        "MediaWiki": '<table class="diff"><td class="diff-deletedline">a'
        '<td class="diff-addedline">b',
    }.items()
} | {
    "a removed item": ('<pre>a:\n<i class="diff remove">  - b</i>', code(" a:\n-  - b", "diff")),
    "an address": ('<pre><i class="ip-address">a</i>', code("a")),
}
LINES = {
    name: (html, code("a\n  b"))
    for name, html in {
        "by attribute": "<pre><span data-line>a</span><span data-line>  b</span>",
        "by class": '<pre><i class="x-line">a</i><i class="x-line">  <i class="line-y">b</i></i>',
        "by style": '<pre><i style="display:block">a</i><i style="display:block">  b</i>',
        "one with its own end": '<pre><i class="line">a</i><i class="line">  b\n</i>',
        "a code each": "<pre><code>a</code><code>  b</code>",
        "an id each": '<pre><span id="c0">a</span><span id="f3">  b</span>',
        "counted": '<pre><i class="n">9 </i>a\n<i class="n">10 </i>  b',
        "counted in cells": "<pre><table><tr><td>1<td>a<tr><td><mark>2</mark><td>  b</table>",
        "numbers in a list": "<pre><code>a\n  b</code><ul><li>1<li>2</ul>",
        "numbers in rows": "<table><tr><td>1<br>2<td><pre>a\n  b",
        "a label to copy": '<pre><span class="copy-btn">Copy</span>a\n  b',
        "a pop-up": '<pre>a<span class="hover-card">a: int</span>\n  b',
        "Quill": '<div class="ql-code-block-container"><div class="ql-code-block">a</div>'
        '<div class="ql-code-block">  b</div>',
        "GeSHi": '<div style="font-family:monospace"><ol><li><div class="de1">a</div>'
        '<li><div class="de2">&nbsp; b</div>',
        "by the page's sheet": "<style>.s{white-space:pre;font-family:monospace}</style>"
        '<div class="s">a\n&nbsp; b</div>',
        "spaces kept by the parts": '<code><i style="white-space:pre-wrap">a</i><br><i>  b</i>',
    }.items()
} | {
    "a prompt and a command": ('<pre><code class="a">$ </code><code>ls</code>', code("$ ls")),
    "numbers that are data": ("<pre><i>1</i> a\n<i>2</i> b", code("1 a\n2 b")),
    "numbers that skip": ("<pre><i>10 </i>a\n<i>20 </i>b", code("10 a\n20 b")),
    "a header in the code": (
        '<pre><code><div class="code__header">nim</div><div>a</div></code>',
        code("a", "nim"),
    ),
    "a box named for code": ('<div class="code">a()<br>&nbsp; b</div>', code("a()\n  b")),
    "an advertisement": ('<div class="code-block">Buy<br>now</div>', "Buy  \nnow"),
}
TABLES = {
    "a number beside code": ("<table><td>404<td><pre>a</pre>", f"404\n\n{code('a')}"),
    "one line of code": (
        "<table><tr><th>a<th>b<tr><td>404<td><pre>c|*d*\n</pre>",
        "| a | b |\n| --- | --- |\n| 404 | `c\\|*d*` |",
    ),
    "cells left out": (
        '<div role="grid"><div role="columnheader" aria-colindex="1">a</div>'
        '<div role="columnheader" aria-colindex="5">b</div>'
        '<div role="row"><div role="gridcell" aria-colindex="5">4</div></div></div>',
        "| a | b |\n| --- | --- |\n|  | 4 |",
    ),
    "a label for phones": (
        '<table><tr><th>a<th>b<tr><td><b class="tablesaw-cell-label">a</b>1<td>2',
        "| a | b |\n| --- | --- |\n| 1 | 2 |",
    ),
}
WORDS = {
    "cells by style": ('<div style="display:table-row"><span>12</span><span>4</span>', "12 4"),
    "keys": ("<kbd>Ctrl</kbd><kbd>C</kbd>", "`Ctrl` `C`"),
    "components": ("<x-a>b</x-a><x-a>c</x-a>, d<x-a>e</x-a>", "b c, de"),
    "spans as paragraphs": ('<span data-as="p">a</span><span data-as="p">b</span>', "a\n\nb"),
    "a drawn price": (
        '<span class="a-offscreen">$1.99</span><span aria-hidden="true">$1<span>99</span></span>',
        "$1.99",
    ),
    "a sign in a sentence": (
        'See <a href="#c">§</a> 3 <a href="#d">§</a>',
        "See [§](https://example.org/#c) 3",
    ),
}
GROUP = (
    '<div><a role="tab" href="#a">A</a><a role="tab" href="#b">B</a></div>'
    '<div id="a">{}</div><div id="b">{}</div>'
)
LABELLED = "**A**\n\n{}\n\n**B**\n\n{}"
TABS = {
    "ids used twice": (
        GROUP.format(1, 2) + GROUP.format(3, 4),
        f"{LABELLED.format(1, 2)}\n\n{LABELLED.format(3, 4)}",
    ),
    "one panel for all": (
        '<div><a role="tab" href="#p">A</a><a role="tab" href="#p" aria-selected="true">B</a></div>'
        '<div id="p">2</div>',
        "**B**\n\n2",
    ),
    "text after the panels": (
        '<div class="tab"><button>A</button><button>B</button></div><div>1</div><div>2</div><p>c',
        LABELLED.format(1, 2) + "\n\nc",
    ),
    "labels in attributes": (
        '<div class="tab-pane" title="A">1</div><div class="tab-pane" data-title="B">2</div>',
        LABELLED.format(1, 2),
    ),
    "a panel within its tab": (
        '<div role="tab" aria-controls="a">A<div id="a" hidden><p>1</p></div></div>',
        "A\n\n1",
    ),
    "tabs that describe": (
        '<div><div role="tab" aria-controls="a">A<p>b</p></div><div role="tab">C<p>d</p></div>'
        '</div><div id="a">1</div>',
        "C\n\nd\n\nA\n\nb\n\n1",
    ),
}
MANUALS = {
    "a site's own prefix": ('<p>a<div class="wiki-box-note">b</div>', "a\n\n> b"),
    "a paragraph": ('<p>a<p class="warning">b', "a\n\n> b"),
    "Doxygen": ('<p>a<dl class="section note"><dt>Note<dd>b</dl>', "a\n\n> **Note**\n>\n> b"),
    "a tooltip": ('<p>a<div class="tool-tip">b</div>', "a\n\nb"),
    "RDoc": (
        '<div class="method-heading">__send__(*a)<span class="method-click-advice">click</span>',
        "`__send__(*a)`",
    ),
    "Haddock": (
        '<div class="top"><p class="src">f :: [a] <a class="link" href="s">Source</a>',
        "`f :: [a]`",
    ),
}
CASES = SCRIPTS | FORMULAS | DIFFS | LINES | TABLES | WORDS | TABS | MANUALS


@pytest.mark.parametrize(("html", "markdown"), CASES.values(), ids=CASES)
def test_markdown(html, markdown):
    assert written(html) == markdown


def test_lists_that_touch_keep_their_numbers():
    markdown = written("".join(f'<ol start="{start}"><li>a</ol>' for start in (3, 4, 1, 7)))
    lists = [t for t in MarkdownIt().parse(markdown) if t.type == "ordered_list_open"]
    assert [opening.attrs.get("start", 1) for opening in lists] == [3, 1, 7]


def test_nested_tabs_do_not_multiply_their_labels():
    assert written('<div role="tab" aria-controls="a">b' * 12 + '<div id="a">c').count("b") == 12
