"""Markup that resembles a formula, a gutter, a diff or a control, and is none."""

import pytest

from tests.extraction.test_numbers_and_labels import code, written

HEAD = "| a | b |\n| --- | --- |\n"


def table(*rows):
    return "<table><tr><th>a<th>b" + "".join(f"<tr><td>{a}<td>{b}" for a, b in rows) + "</table>"


SCRIPTS = {
    "figures after a number": (
        "2019<sup>1,2</sup>, 19<sup>99€</sup>, SO<sub>4</sub><sup>2-</sup>, 10<sup>2ab</sup>",
        "2019¹,², 19⁹⁹€, SO₄²⁻, 10^2ab",
    ),
    "letters that end no ordinal": (
        "12.5<sup>a</sup>, (6.7)<sup>e</sup>, x<sup>a</sup>, 2<sup>è</sup>, N<sup>o</sup>",
        "12.5^a, (6.7)^e, x^a, 2è, No",
    ),
    "a logo": ("L<sup>A</sup>T<sub>E</sub>X", "LATEX"),
}
FORMULAS = {
    "a pattern": (r"s/\(foo\nbar\)/x/", r"s/\\(foo\\nbar\\)/x/"),
    "a path": (r"$env:TEMP\logs$", r"$env:TEMP\\logs$"),
    "commands against letters": (r"\(a\pm\pi\), \(n\sqrt{n}\)", r"$a\pm\pi$, $n\sqrt{n}$"),
    "a setting": ('<div class="tex2jax_process" data-math="mathjax">Text</div>', "Text"),
    "a box around more": ('<div class="math" data-tex="x^2"><h3>Solve</h3></div>', "### Solve"),
}
CODE_BLOCKS = {
    "years": ("<pre><b>2019 </b>Built\n<b>2020 </b>Sold", code("2019 Built\n2020 Sold")),
    "keywords that add and delete": (
        '<pre><i class="token keyword-delete">delete</i> a\n<i class="keyword-add">ADD</i> b',
        code("delete a\nADD b"),
    ),
    "a keyword that copies": ('<pre><i class="token keyword-copy">COPY</i> a', code("COPY a")),
    "tokens named like lines": (
        '<pre>a <i class="comment block">/* b */</i> c <i class="single-line">// d</i>',
        code("a /* b */ c // d"),
    ),
    "a prompt": ('<pre><i class="command-line">$ </i><i>ls</i>', code("$ ls")),
    "exit codes": (
        "<table><tr><td>1<td><pre>a</pre><tr><td>127<td><pre>b</pre>",
        f"1\n\n{code('a')}\n\n127\n\n{code('b')}",
    ),
    "a step": ("<table><tr><td>1<td><pre>a\nb</pre>", "1\n\n" + code("a\nb")),
    "a row for each line": (
        "<table><tr><td>1<td><pre>a</pre><tr><td>2<td><pre>b</pre>",
        f"{code('a')}\n\n{code('b')}",
    ),
    "a comparison": (
        '<table class="diff"><tr><th>a<th>b<tr><td>1<td><div class="add">2</div>',
        f"{HEAD}| 1 | 2 |",
    ),
    "a coupon": ('<div class="code">Save $10<br>today</div>', "Save $10  \ntoday"),
    "a gallery": (
        '<code style="clear:both"><div><img src="/a.png"></div></code>',
        "![](https://example.org/a.png)",
    ),
    "tokens as components": ("<code><a-v>a</a-v><a-p>.</a-p><kbd>b</kbd><kbd>c</kbd>", "`a.bc`"),
}
CONTROLS = {
    "values that repeat": (
        table(*((n, f"<button>{word}</button>") for n, word in enumerate(["Yes", "No", "No"]))),
        f"{HEAD}| 0 | Yes |\n| 1 | No |\n| 2 | No |",
    ),
    "a form's button": (table((1, '<button type="submit">Log in</button>')), f"{HEAD}| 1 |  |"),
    "a name in a button": ("<p>said professor<button>Ada</button>, who", "said professor Ada, who"),
    "a field between words": (table((1, '2<input readonly value="3">4')), f"{HEAD}| 1 | 2 3 4 |"),
    "a field for the clipboard": ('a<textarea readonly class="d-none">b</textarea>', "a"),
    "the end of a float": (table((1, '<span class="clear"></span>')), f"{HEAD}| 1 |  |"),
    "a drawn separator": ('<h1>Gtk<span class="sep"></span>Widget</h1>', "# Gtk Widget"),
    "more than a duplicate": (
        '<span class="a-offscreen">Rating</span> <span aria-hidden="true">4.5</span>',
        "Rating 4.5",
    ),
}
TABS = {
    "a tab in an item that says more": (
        '<ul><li>Then run <a role="tab" href="#a">A</a></ul><div id="a">1</div>',
        "- Then run\n\n**A**\n\n1",
    ),
    "tabs that point at themselves": (
        '<ul class="kt-tabs-title-list"><li id="a"><a href="#a">A</a><li id="b"><a href="#b">B</a>'
        "</ul><div><div>1</div><div>2</div></div>",
        "**A**\n\n1\n\n**B**\n\n2",
    ),
    "a label named like a tab": (
        '<div><div role="tab" aria-controls="a"><span class="tab-title__text">A</span></div></div>'
        '<div id="a"><h3>A</h3>1</div>',
        "### A\n\n1",
    ),
}
HIDDEN = {
    "a state that waits": (
        '<div><h3>Lamp</h3><div class="stock-label" hidden>Out of stock</div></div>',
        "### Lamp",
    ),
    "a row's template": (
        "<table><tr><th>a<th>b<tr><td>1<td>2<tr hidden><td>{{name}}<td>{{price}}",
        f"{HEAD}| 1 | 2 |",
    ),
    "another page's section": (
        '<p>See <a href="/b#notes">v2</a></p><div hidden id="notes">No notes yet</div>',
        "See [v2](https://example.org/b#notes)",
    ),
}
ROLES = {
    "a label that is put among rows": (
        '<b role="tab" aria-controls="a">A</b><table><tr id="a"><td>1<td>2</table>',
        "**A**\n\n1\n\n2",
    ),
    "a table that calls itself a list": (
        '<table role="list"><tr role="listitem"><th>a<th>b<tr role="listitem"><td>1<td>2',
        f"{HEAD}| 1 | 2 |",
    ),
}
CASES = ROLES | SCRIPTS | FORMULAS | CODE_BLOCKS | CONTROLS | TABS | HIDDEN


@pytest.mark.parametrize(("html", "markdown"), CASES.values(), ids=CASES)
def test_markdown(html, markdown):
    assert written(html) == markdown
