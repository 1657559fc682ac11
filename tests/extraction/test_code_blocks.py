"""Code blocks, tabs, admonitions and signatures, in the markup of the tools that write them."""

import pytest

import hivecrawl

INTRO = "The agent watches a folder and copies every change to the server."


def page_of(html):
    body = f"<title>Agent</title><main><p>{INTRO}</p>{html}<p>That is all.</p></main>"
    return hivecrawl.extract(body.encode(), url="https://example.org/guide")


def written(html):
    return page_of(html).markdown.removeprefix(f"{INTRO}\n\n").removesuffix("\n\nThat is all.")


CODE_BLOCKS = {
    "monaco lines in any order": (
        '<div class="monaco-editor" data-mode-id="python"><div class="margin">1 2</div>'
        '<div class="view-line" style="top:19px">&nbsp;&nbsp;b()</div>'
        '<div class="view-line" style="top:0px">if&nbsp;a:</div></div>',
        "```python\nif a:\n  b()\n```",
    ),
    "codemirror 5 with a blank line": (
        '<div class="CodeMirror"><div class="CodeMirror-measure"><pre>xxxx</pre></div>'
        '<div class="CodeMirror-code"><pre>a</pre><pre><span>&#8203;</span></pre><pre>b</pre>'
        "</div></div>",
        "```\na\n\nb\n```",
    ),
    "codemirror 6": (
        '<div class="cm-editor"><div class="cm-gutters">12</div><div class="cm-content"'
        ' data-language="sql"><div class="cm-line">a</div><div class="cm-line"><br></div>'
        '<div class="cm-line">b</div></div></div>',
        "```sql\na\n\nb\n```",
    ),
    "ace": (
        '<pre class="ace_editor"><div class="ace_gutter">1</div><div class="ace_line">a</div>'
        '<div class="ace_line"> b</div><div>XXXXX</div></pre>',
        "```\na\n b\n```",
    ),
    "a class keeps the spaces": (
        '<div><code class="block whitespace-pre">a:\n  b</code></div>',
        "```\na:\n  b\n```",
    ),
    "a monospaced box": (
        '<div style="font-family:Consolas;white-space:pre"><div>a:</div><div>  b</div></div>',
        "```\na:\n  b\n```",
    ),
    "breaks and hard spaces": (
        "<p><code>if a:<br>\n  &nbsp;&nbsp;b()</code></p>",
        "```\nif a:\n  b()\n```",
    ),
    "code in a sentence stays there": (
        '<p>Run <code style="white-space:pre">a\nb</code> now.</p>',
        "Run `a b` now.",
    ),
    "prose that keeps its spaces": ('<div style="white-space:pre-wrap">a\nb</div>', "a b"),
    "lines in boxes": (
        '<div><div class="code-line">if a:</div><div class="code-line">  b()</div></div>',
        "```\nif a:\n  b()\n```",
    ),
    "a highlighter's box": (
        '<div class="highlight"><code>a:\n  b</code></div>',
        "```\na:\n  b\n```",
    ),
    "a table of changes": (
        '<table class="diff-table"><tr><td>1<td class="blob-code blob-code-deletion">a'
        '<tr><td>1<td class="blob-code blob-code-addition">b</table>',
        "```diff\n-a\n+b\n```",
    ),
    "unselectable numbers": (
        '<pre><code><span class="select-none">1</span>x = <span>1</span>\n'
        '<span style="user-select: none">2</span>y</code></pre>',
        "```\nx = 1\ny\n```",
    ),
    "a selector that is a number": (
        '<pre><span class="hljs-selector-tag">100</span>% {}</pre>',
        "```\n100% {}\n```",
    ),
    "a toolbar names the language": (
        "<pre><div><div>Python<button>Copy code</button></div><div><code>a()</code></div></div>"
        "</pre>",
        "```python\na()\n```",
    ),
    "a toolbar names the file": (
        '<pre><div class="title">run.sh</div><code class="language-sh">a</code></pre>',
        "run.sh\n\n```sh\na\n```",
    ),
    "a toolbar above": (
        '<div><div class="code-header"><span>bash</span><button>Copy</button></div><pre>a</pre>'
        "</div>",
        "```bash\na\n```",
    ),
    "code within other text": ("<pre>$ <code>ls</code>\nfile</pre>", "```\n$ ls\nfile\n```"),
    "a pop-up in a floating box": (
        '<pre><code><span class="line">let <div class="v-popper"><span>a</span>'
        '<div class="v-popper__popper">let a: 1</div></div> = 1</span></code></pre>',
        "```\nlet a = 1\n```",
    ),
    "jupyter": (
        '<div class="jp-InputPrompt">In&nbsp;[12]:</div>'
        '<div class="highlight hl-ipython3"><pre>a[1]</pre></div>',
        "```python\na[1]\n```",
    ),
    "an indented diagram": (
        '<pre class="mermaid">\n    graph TD\n      A[x<br>y] --> B\n  </pre>',
        "```mermaid\ngraph TD\n  A[x<br>y] --> B\n```",
    ),
    "github's language": ('<pre lang="rust">a</pre>', "```rust\na\n```"),
    "a human language": ('<pre lang="en">a</pre>', "```\na\n```"),
    "changed lines": (
        '<pre class="language-js"><code><span class="line">f(</span>\n'
        '<span class="line diff remove">  1</span>\n<span class="line diff add">  2</span>\n'
        '<span class="line">)</span></code></pre>',
        "```diff\n f(\n-  1\n+  2\n )\n```",
    ),
    "a change within a line": (
        "<pre>a\nboil(<del>90</del><ins>100</ins>)</pre>",
        "```diff\n a\n-boil(90)\n+boil(100)\n```",
    ),
    "signs are not doubled": (
        '<pre><span class="token deleted">-a\n</span><span class="token inserted">+b</span></pre>',
        "```diff\n-a\n+b\n```",
    ),
    "an underlined placeholder": ("<pre>get <ins>URL</ins></pre>", "```\nget URL\n```"),
}

TABS = {
    "by place": '<div><ul role="tablist"><li role="tab">A</li><li role="tab">B</li></ul><div>'
    '<div role="tabpanel">one</div><div role="tabpanel" hidden>two</div></div></div>',
    "by name, out of order": '<div role="tablist"><button role="tab" aria-controls="a">A</button>'
    '<button role="tab" aria-controls="b">B</button></div><div id="a">one</div>'
    '<div id="b" style="display:none">two</div>',
    "bootstrap": '<ul class="nav"><li><a data-toggle="tab" href="#a">A</a></li><li>'
    '<a data-toggle="tab" href="#b">B</a></li></ul><div><div id="a">one</div><div id="b">two</div>'
    "</div>",
    "interleaved": '<div class="sd-tab-set"><input type="radio"><label>A</label><div>one</div>'
    '<input type="radio"><label>B</label><div>two</div></div>',
    "icons": '<div><label for="c-tab-0" title="A">&#xf17c;</label><label for="c-tab-1" title="B">'
    "</label><section>one</section><section>two</section></div>",
    "plain boxes": '<div><div><div class="tab">A</div><div class="tab">B</div></div>'
    '<div class="pane">one</div><div class="pane" hidden>two</div></div>',
    "plain buttons": '<div><div class="tabs"><button>A</button><button>B</button></div>'
    '<div>one</div><div style="display:none">two</div></div>',
}

NOTES = {
    "sphinx": '<div class="admonition note"><p class="admonition-title">Note</p><p>Mind.</p></div>',
    "asciidoctor": '<div class="admonitionblock note"><table><tr><td class="icon"><i></i></td>'
    '<td class="content">Mind.</td></tr></table></div>',
    "github": '<div class="markdown-alert"><p class="markdown-alert-title"><svg></svg>Note</p>'
    "<p>Mind.</p></div>",
    "folded": '<details class="note"><summary>Note</summary><p>Mind.</p></details>',
    "compound": '<div class="notice--warning"><p class="title">Note</p><p>Mind.</p></div>',
    "starlight": '<aside class="starlight-aside"><p class="starlight-aside__title">Note</p>'
    '<div class="starlight-aside__content"><p>Mind.</p></div></aside>',
    "labelled": '<aside role="note" aria-label="Note"><p>Mind.</p></aside>',
    "docbook": '<div class="sidebar"><p class="title"><b>Note</b></p><p>Mind.</p></div>',
}


@pytest.mark.parametrize(("html", "markdown"), CODE_BLOCKS.values(), ids=CODE_BLOCKS)
def test_a_code_block_holds_its_code_alone(html, markdown):
    assert written(html) == markdown


@pytest.mark.parametrize("html", TABS.values(), ids=TABS)
def test_each_label_stands_before_its_panel(html):
    assert written(html) == "**A**\n\none\n\n**B**\n\ntwo"


def test_the_only_panel_written_gets_the_label_of_the_open_tab():
    tabs = '<button role="tab">A</button><button role="tab" aria-selected="true">B</button>'
    assert written(f'<div>{tabs}</div><div role="tabpanel">two</div>') == "**B**\n\ntwo"


def test_tabs_that_lead_to_other_pages_stay_links():
    row = '<ul class="tabs"><li><a href="/a">A</a></li><li><a href="/b">B</a></li></ul>'
    assert "**" not in written(f"{row}<div>one</div><div>two</div>")


@pytest.mark.parametrize("html", NOTES.values(), ids=NOTES)
def test_an_admonition_is_a_quote_with_its_title(html):
    assert written(html) == "> **Note**\n>\n> Mind."


def test_a_page_that_is_called_a_note_is_no_quote():
    assert ">" not in written('<div class="note"><h1>Monday</h1><p>It rained.</p></div>')


def test_a_signature_is_code_with_an_anchor_and_its_links_are_followed():
    page = page_of(
        '<dl><dt class="sig" id="Pot.__exit__">Pot.__exit__(<em>**options</em>) → '
        '<a href="/types">list</a>[str]<a class="headerlink" href="#x">¶</a><dd>Ends.</dd></dl>'
    )
    assert "- `Pot.__exit__(**options) → list[str]`\n\n  Ends." in page.markdown
    assert page.metadata["anchors"] == [["Pot.__exit__(**options) → list[str]", "Pot.__exit__"]]
    assert "https://example.org/types" in str(page.links)


def test_a_signature_that_is_a_heading_takes_the_id_of_its_entry():
    page = page_of(
        '<section id="method.new"><a href="/src">src</a>'
        '<h4 class="code-header">fn new&lt;T&gt;(_: *T)</h4></section>'
    )
    assert "#### `fn new<T>(_: *T)`" in page.markdown
    assert page.metadata["anchors"] == [["fn new<T>(_: *T)", "method.new"]]


def test_a_letter_s_signature_is_prose():
    assert written('<p class="signature">Yours, the editors</p>') == "Yours, the editors"


@pytest.mark.parametrize(
    ("option", "markdown"), [("drop_selector", INTRO), ("content_selector", "> Mind.")]
)
def test_a_selector_names_the_markup_as_it_was_served(option, markdown):
    body = f'<main><p>{INTRO}</p><aside class="note">Mind.</aside></main>'.encode()
    page = hivecrawl.extract(body, url="https://example.org/", **{option: "aside.note"})
    assert page.markdown == markdown


@pytest.mark.parametrize(("rest", "shown"), [("Hub", "GitHub"), ("For teams", "Git For teams")])
def test_a_name_and_its_subtitle_do_not_run_together(rest, shown):
    assert (
        written(f'<h2><span class="a">Git</span><span class="b">{rest}</span></h2>')
        == f"## {shown}"
    )


@pytest.mark.parametrize(
    "html", [NOTES["sphinx"], "<pre>Mind.</pre>", "<blockquote>Mind.</blockquote>"]
)
def test_what_is_set_off_between_kept_paragraphs_stays_whatever_its_score(html, monkeypatch):
    def scores(regions, _):
        return [float(size > 60) for size in regions.sizes]

    monkeypatch.setattr("hivecrawl.extraction.html.select.selection.block_scores", scores)
    body = f"{'<div></div>' * 30}<div><p>{INTRO}</p>{html}<p>{INTRO} Daily.</p></div>"
    assert "Mind." in hivecrawl.extract(body.encode(), url="https://example.org/").markdown
