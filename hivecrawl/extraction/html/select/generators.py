"""Documentation generators put a page's content in a known container. It is taken whole."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.extraction.html.dom import Classes, ancestors_of


class Generator(NamedTuple):
    content: str
    boilerplate: str = ""  # within the content


_DOCBOOK_BOILERPLATE = "div.navheader, div.navfooter, table.navigation, body > div.footer"

# Known by a word in <meta name="generator">.
_BY_NAME = {
    "docbook": Generator("body", _DOCBOOK_BOILERPLATE),
    "asciidoc": Generator("body > #header, body > #content, body > #footnotes", "#toc.toc2"),
    "dokuwiki": Generator("div.dokuwiki div.page", "#dw__toc, .secedit"),
    "doxygen": Generator(
        "div.headertitle, div.contents", ".ingroups, .permalink, .ttc, .mlabels-right"
    ),
    "javadoc": Generator("main"),
    "latex2html": Generator("body", "div.navigation"),
    "makeinfo": Generator("body", "div.header, div.nav-panel, table.header, table.nav-panel"),
    "rustdoc": Generator(
        "#main-content",
        ".out-of-band, .sub-heading, .srclink, a.src, summary.hideme, .notable-traits, .tooltip,"
        " .rustdoc-breadcrumbs, .src-line-numbers, .test-arrow, [data-nosnippet]",
    ),
}
_NAME = re.compile("|".join(_BY_NAME))

# Known by the container itself.
_BY_CONTAINER = [
    # Sphinx: the classic, Read the Docs, PyData and Furo themes
    Generator("div.body[role=main]:not(:has(> .container, > .modal))"),  # a shop's, with those
    Generator("div.document[role=main]"),
    Generator("article.bd-article"),
    Generator("article#furo-main-content, div.article-container > article[role=main]"),
    # MkDocs: the default and Material themes
    Generator("div.col-md-9[role=main]"),
    Generator("article.md-content__inner", ".md-content__button, .md-source-file, .md-feedback"),
    Generator("div.theme-doc-markdown"),  # Docusaurus
    Generator("div.vp-doc", "span.lang, .line-numbers-wrapper"),  # VitePress
    Generator("div.theme-default-content"),  # VuePress
    Generator("div.page > div.content > main", ".boring"),  # mdBook
    Generator("article.doc", "nav.pagination, aside.toc"),  # Antora
    Generator("div.td-content", ".td-page-meta__lastmod, .feedback--title, .d-print-none"),  # Docsy
    Generator("div#docContent", _DOCBOOK_BOILERPLATE),  # DocBook within a site's own frame
    Generator("header.tsd-page-toolbar ~ div > div.col-content", ".tsd-breadcrumb"),  # TypeDoc
    Generator("div#body-wrapper > section#main.content", "a.anchor, a.srclink"),  # gi-docgen
    Generator(  # Haddock
        "#package-header + div#content", "#synopsis, #table-of-contents, a.link, a.selflink"
    ),
]
_CONTAINERS = ", ".join(generator.content for generator in _BY_CONTAINER)
_WIKI = Generator(
    "#firstHeading, #mw-content-text",
    ".navbox, .vertical-navbox, .sidebar, .noprint, .printfooter, .mw-cite-backlink, #toc",
)


class Manual(NamedTuple):
    roots: list[LexborNode]  # the containers
    boilerplate: set[int]  # ids of the nodes within them to leave out
    holds_the_page: bool


def manual_content(tree: LexborHTMLParser, classes: Classes, generator_name: str) -> Manual | None:
    generator = _generator_of(tree, classes, generator_name.lower())
    if generator is None or not (roots := tree.css(generator.content)):
        return None
    boilerplate = tree.css(generator.boilerplate) if generator.boilerplate else []
    return Manual(roots, {node.mem_id for node in boilerplate}, not _is_front_page(tree, roots))


def _is_front_page(tree: LexborHTMLParser, roots: list[LexborNode]) -> bool:
    """Themes set a front page's headline and text outside the container, which may be empty."""
    if len(roots) > 1 or roots[0].tag == "body":
        return False
    root, first = roots[0], tree.css_first("h1")
    if first is None or first.css_first("a[href]") or root.mem_id in ancestors_of([first]):
        return False
    inside = len("".join(root.text().split()))
    paragraphs = _paragraph_size(tree.css("p")) - _paragraph_size(root.css("p"))
    return paragraphs > inside or not (inside or root.css_first("img"))


def _paragraph_size(paragraphs: list[LexborNode]) -> int:
    return sum(len(node.text(deep=False, strip=True)) for node in paragraphs)


def _generator_of(tree: LexborHTMLParser, classes: Classes, name: str) -> Generator | None:
    if name.startswith("mediawiki"):
        return _WIKI
    if found := _NAME.search(name.replace("texi2any", "makeinfo")):
        generator = _BY_NAME[found[0]]
        # A site may wrap the generator's output in its own frame.
        if generator.content != "body" or not tree.css_first("body > header, nav, main"):
            return generator
    containers = classes.css(_CONTAINERS)
    if len(containers) != 1:
        return None
    return next((g for g in _BY_CONTAINER if _is(containers[0], g.content)), None)


def _is(node: LexborNode, selector: str) -> bool:
    found = node.css_first(selector)
    return found is not None and found.mem_id == node.mem_id
