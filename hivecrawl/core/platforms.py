"""What is known of web software, with one record for each platform.

To add a platform, add a record to PLATFORMS. Every field but its name is optional. The general
rules, such as those for views, listings and content, work without any of this.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from types import MappingProxyType
from typing import NamedTuple

_EMPTY: Mapping[str, str] = MappingProxyType({})


class Platform(NamedTuple):
    name: str

    # How it is detected.
    generator: str = ""  # a pattern for its generator tag, in lower case
    linked: str = ""  # part of the address of a <link>, for sites that hide that tag
    description: str = ""  # its whole description tag, which it puts on every page
    is_known_by_content: bool = False  # no other software has such a container as `content`

    # What holds on the pages where it is detected.
    content: str = ""  # CSS for the container of a page's content, which is kept whole
    boilerplate: str = ""  # CSS for what is left out of that container
    views: Mapping[str, str] = _EMPTY  # by kind: a pattern for the decoded path and query
    listing: str = ""  # CSS that only its listings match
    introduction: str = ""  # CSS for the text that an author can give a listing
    single: str = ""  # CSS that only its real pages match
    version_tags: tuple[str, ...] = ()  # meta tags that hold the version of a manual

    # Markup so much its own that it counts on any page, since a site may hide its platform.
    not_found_classes: tuple[str, ...] = ()  # on the <body> of its page for a missing URL
    control_classes: tuple[str, ...] = ()  # on controls within the text, such as "[edit]"
    pager_classes: tuple[str, ...] = ()  # on the links of a pager
    language_prefixes: tuple[str, ...] = ()  # of a class that ends in a code block's language
    code_blocks: Mapping[str, str] = _EMPTY  # CSS for code without <pre>, and for its lines
    signatures: str = ""  # CSS for the signatures of an API
    signature_controls: str = ""  # CSS for what stands in a signature and is no part of it
    hidden: str = ""  # CSS for what its own style sheet never displays
    visual_duplicates: str = ""  # CSS for what only draws the text of the element before it


_SPECIAL = (
    r"(?:/|[?&]title=)(?:Special|Spezial|Spécial|Especial|Speciale|Speciaal|Specjalna|Speciální"
    r"|Spesial|Speciel|Toiminnot|Özel|Istimewa|Служебная|Спеціальна|特別|特殊|특수|خاص|מיוחד):"
)
_CGIT_REPOSITORY = r"^(?:/(?!tree/|about/)[^/?]+)+"
_DOCBOOK_BOILERPLATE = "div.navheader, div.navfooter, table.navigation, body > div.footer"

PLATFORMS = (
    # Blogs, wikis, forums and code hosts
    Platform(
        "WordPress",
        generator="^wordpress",
        linked="/wp-content/",
        views={
            "search": r"[?&]s=",
            "feed": r"/comments/feed/?$|/(?:tag|category|author)/.+/feed/?$|[?&]feed=comments-"
            r"|[?&]feed=\w+&(?:p|page_id|cat|tag|author)=",
            "sharing": r"[?&]share=[a-z-]+(?:&|$)",
        },
        listing="body.archive, body.blog, body.search-results",
        introduction=".archive-description, .taxonomy-description, .term-description,"
        " .wp-block-term-description",
        single="body.single, body.page",
        not_found_classes=("error404",),
        pager_classes=("page-numbers",),
    ),
    Platform(
        "MediaWiki",
        generator="^mediawiki",
        content="#firstHeading, #mw-content-text",
        boilerplate=".navbox, .vertical-navbox, .sidebar, .noprint, .printfooter,"
        " .mw-cite-backlink, #toc",
        views={
            "history": r"[?&](?:oldid|diff|curid)=",
            "print": r"[?&](?:printable|useskin|uselang|useformat|mobileaction|redirect)=",
            "edit": r"[?&]veaction=",
            # The index of all pages, and the way to it, may be all that links to some.
            "tool": rf"[?&]action=(?!view\b)|{_SPECIAL}(?!(?:AllPages|SpecialPages|Categories"
            r"|MyLanguage|FilePath|Alle_Seiten|Spezialseiten|Toutes_les_pages|Pages_spéciales)\b)",
        },
        listing="body.ns-14, body.ns-special",
        introduction=".mw-parser-output",
        single="body.ns-0",
        control_classes=("mw-editsection",),
        language_prefixes=("mw-highlight-lang-",),
        code_blocks={
            "table.diff:not(:has(th))": (
                "td:is(.diff-deletedline, .diff-addedline, .diff-context:last-child)"
            )
        },
    ),
    Platform(
        "DokuWiki",
        generator="dokuwiki",
        content="div.dokuwiki div.page",
        boilerplate="#dw__toc, .secedit",
        views={
            "history": r"[?&](?:rev|at)=\d",
            "export": r"[?&]do=export_|/_export/",
            "tool": r"[?&]do=(?!(?:show|index)\b)|/lib/exe/detail\.php|/_detail/",
            "feed": r"/feed\.php\?.*\bns=",
            # Every page links to the one index under an address of its own.
            "index": r"[?&]id=(?!(?:start|startseite|index|home|main|accueil)&)"
            r"[^&]+&(?:do=index|idx=)",
        },
        listing="#index__tree",
    ),
    Platform(
        "cgit",
        generator="^cgit",
        views={
            "history": rf"{_CGIT_REPOSITORY}/(?:log|commit|refs|tag|blame|stats|atom)/"
            r"|[?&](?:id|h)=",
            "diff": rf"{_CGIT_REPOSITORY}/(?:diff|rawdiff|patch)/",
            "export": rf"{_CGIT_REPOSITORY}/plain/",
            "sort order": r"\?s=",
        },
        listing="table[summary='tree listing'], table[summary='repository list'],"
        " table[summary='repository info']",
        code_blocks={"table.diff:not(:has(th))": "div:is(.head, .hunk, .ctx, .add, .del)"},
    ),
    Platform(
        "gitweb",
        generator="^gitweb",
        views={
            "history": r"[?;&]a=(?:(?:short)?log|commit|history|blame\w*|tags?|heads|rss|atom)\b",
            "diff": r"[?;&]a=(?:commitdiff|blobdiff|patch)",
            "export": r"[?;&]a=(?:blob_plain|snapshot)",
        },
        listing="table.tree, table.project_list",
    ),
    Platform(
        "Trac",
        linked="/chrome/common/css/trac.css",
        views={
            "history": r"[?&](?:version|rev|annotate)=|/(?:timeline|log|changeset)(?:[/?]|$)",
            "export": r"[?&]format=",
            "search": r"/query\?|/search(?:\?|$)",
            "sort order": r"/report.*[?&](?:sort|asc)=",
            "tool": r"[?&]action=|/(?:prefs|newticket)(?:[/?]|$)",
        },
        listing="#content.report, #content.query, #dirlist",
    ),
    Platform(
        "Fossil",
        linked="/timeline.rss",
        views={
            "history": r"/(?:timeline|tkttimeline|tkthistory|whistory|finfo|fileage|annotate|blame"
            r"|ci_tags|mlink|reports|leaves)(?:\?|\.rss|/[\da-f]{4,}|$)|[?&]ci=(?!tip(?:&|$))"
            r"|/(?:info|vinfo|ci|artifact)(?:\?|/tip|/[\da-f]{4,})|/wiki\?id=",
            "diff": r"/(?:[wvf]diff|vpatch)(?:\?|/[\da-f]{4,})",
            "export": r"/(?:raw|hexdump|tarball|zip|sqlar)(?:\?|/[\da-f]{4,})"
            r"|[?&](?:plaintext|txt|tablist)\b",
            "tool": r"/(?:help|builtin|skins|login|sitemap-\w+|test[-_][\w-]+|tktnew|tktedit"
            r"|wikiedit|wikinew|wikiappend|wikihelp|wiki_rules|md_rules|stat|cookies)(?:\?|$)"
            r"|/(?:tree|dir)\?.*\b(?:type|nofiles|mtime|expand)\b",
        },
        listing="body.cpage-dir, body.cpage-tree, body.cpage-wcontent, body.cpage-rptview,"
        " body.cpage-reportlist, body.cpage-ticket, body.cpage-brlist, body.cpage-taglist",
    ),
    Platform(
        "Redmine",
        description="Redmine",
        views={
            "history": r"/wiki/[^/]+/(?:history|diff|\d+)(?:[/?]|$)|/activity(?:[.?]|$)",
            "export": r"/(?:issues(?:/\d+)?|wiki/[^/]+)\.(?:pdf|csv|atom)(?:\?|$)",
            "sort order": r"/issues\?(?:.*&)?sort=",
            "tool": r"/issues/(?:gantt|calendar|new)\b|/issues/\d+\?tab=",
        },
        listing="body.controller-issues.action-index",
    ),
    Platform(
        "phpBB",
        linked="/styles/prosilver/",
        views={
            "post": r"/viewtopic\.php\?(?:.*&)?(?:p=\d|view=)",
            "search": r"/search\.php",
            "tool": r"/memberlist\.php\?mode=(?:contactadmin|email)",
        },
        listing="body.section-viewforum",
    ),
    Platform(
        "Drupal",
        generator="^drupal",
        views={"reply": r"/comment/reply/", "history": r"/node/\d+/revisions"},
        listing="body.path-taxonomy, body.page-taxonomy-term",
        introduction=".taxonomy-term, .term-listing-heading",
    ),
    Platform(
        "Ghost",
        generator="^ghost",
        listing="body.tag-template, body.author-template, body.paged",
        single="body.post-template, body.page-template",
    ),
    Platform(
        "Discourse",
        generator="^discourse",
        listing="body.crawler .topic-list-container, body.crawler table.category-list",
    ),
    # Shops
    Platform("Amazon", visual_duplicates=".a-offscreen + [aria-hidden=true]"),
    Platform("Magento", not_found_classes=("cms-no-route", "cms-noroute-index")),
    Platform(
        "Shopify",
        not_found_classes=("template-404",),
        hidden=".price:not(.price--sold-out) > .price__badge-sold-out,"
        " .price:not(.price--on-sale, .volume-pricing--sale-badge) > .price__badge-sale",
    ),
    # Site builders
    Platform("Webflow", hidden=".w-condition-invisible, .w-dyn-hide"),
    # Generators of manuals
    Platform(
        "Antora",
        generator="^antora",
        is_known_by_content=True,
        content="article.doc",
        boilerplate="nav.pagination, aside.toc",
        version_tags=("page-version", "version", "dcterms.identifier"),
    ),
    Platform(
        "AsciiDoc",
        generator="asciidoc",
        content="body > #header, body > #content, body > #footnotes",
        boilerplate="#toc.toc2",
    ),
    Platform("DocBook", generator="docbook", content="body", boilerplate=_DOCBOOK_BOILERPLATE),
    Platform(
        "DocBook within a site",
        is_known_by_content=True,
        content="div#docContent",
        boilerplate=_DOCBOOK_BOILERPLATE,
    ),
    Platform(
        "Docsy",
        is_known_by_content=True,
        content="div.td-content",
        boilerplate=".td-page-meta__lastmod, .feedback--title, .d-print-none",
    ),
    Platform("Docusaurus", is_known_by_content=True, content="div.theme-doc-markdown"),
    Platform("LaTeX2HTML", generator="latex2html", content="body", boilerplate="div.navigation"),
    Platform("LaTeXML", code_blocks={"div.ltx_listing[class*=ltx_lst]": ".ltx_listingline"}),
    Platform(
        "Material for MkDocs",
        is_known_by_content=True,
        content="article.md-content__inner",
        boilerplate=".md-content__button, .md-source-file, .md-feedback",
    ),
    Platform(
        "mdBook",
        is_known_by_content=True,
        content="div.page > div.content > main",
        boilerplate=".boring",
    ),
    Platform("MkDocs", is_known_by_content=True, content="div.col-md-9[role=main]"),
    Platform(
        "Sphinx",
        is_known_by_content=True,
        # The classic, Read the Docs, PyData and Furo themes. A shop may have the first box too,
        # but with a container or a modal in it.
        content="div.body[role=main]:not(:has(> .container, > .modal)), div.document[role=main],"
        " article.bd-article,"
        " article#furo-main-content, div.article-container > article[role=main]",
        control_classes=("viewcode-link",),
        signatures="dt.sig, dt > .descname,"
        " dl.py > dt[id], dl.function > dt[id], dl.method > dt[id]",
    ),
    Platform(
        "Texinfo",
        generator="makeinfo|texi2any",
        content="body",
        boilerplate="div.header, div.nav-panel, table.header, table.nav-panel",
        signatures="dt.def-line, dt.deffn, dt.deftypefn, dt.defun, dt.defvr, dt.deftp",
    ),
    Platform(
        "VitePress",
        is_known_by_content=True,
        content="div.vp-doc",
        boilerplate="span.lang, .line-numbers-wrapper",
    ),
    Platform("VuePress", is_known_by_content=True, content="div.theme-default-content"),
    # Generators of API references
    Platform("dartdoc", signatures="section.multi-line-signature"),
    Platform(
        "Doxygen",
        generator="doxygen",
        content="div.headertitle, div.contents",
        boilerplate=".ingroups, .permalink, .ttc, .mlabels-right",
        code_blocks={"div.fragment": "div.line"},
        signatures="div.memproto",
    ),
    Platform("ExDoc and YARD", signatures=".signature:is(h1, h2, h3, h4, p)"),
    Platform(
        "gi-docgen",
        is_known_by_content=True,
        content="div#body-wrapper > section#main.content",
        boilerplate="a.anchor, a.srclink",
    ),
    Platform(
        "Haddock",
        is_known_by_content=True,
        content="#package-header + div#content",
        boilerplate="#synopsis, #table-of-contents, a.link, a.selflink",
        signatures=".top > p.src, .subs td.src, .subs > p.src",
        signature_controls=".src > a.selflink, .top .src > a.link",
    ),
    Platform(
        "Javadoc",
        generator="javadoc",
        content="main",
        signatures="div.member-signature, div.type-signature",
    ),
    Platform("JSDoc", signatures="h4.name"),
    Platform("mkdocstrings", signatures=".doc-heading > .doc-object-name"),
    Platform("pdoc", signatures="div.attr:is(.function, .class, .variable)"),
    Platform("pydoc", signatures="td.singlecolumn dt > a[name]"),
    Platform(
        "RDoc",
        signatures="div.method-heading",
        signature_controls=".method-heading > .method-click-advice",
    ),
    Platform(
        "rustdoc",
        generator="rustdoc",
        content="#main-content",
        boilerplate=".out-of-band, .sub-heading, .srclink, a.src, summary.hideme, .notable-traits,"
        " .tooltip, .rustdoc-breadcrumbs, .src-line-numbers, .test-arrow, [data-nosnippet]",
        signatures=".code-header:is(h3, h4)",
    ),
    Platform(
        "TypeDoc",
        is_known_by_content=True,
        content="header.tsd-page-toolbar ~ div > div.col-content",
        boilerplate=".tsd-breadcrumb",
        signatures=".tsd-signature",
    ),
)
BY_NAME = {platform.name: platform for platform in PLATFORMS}
_WITH_OTHER_SIGNS = [platform for platform in PLATFORMS if platform.linked or platform.description]


def platform_of(meta: Mapping[str, str], linked: str) -> Platform | None:
    """The platform that a page's meta tags name, or else the addresses of its <link> elements."""
    said = meta.get("description") or None
    others = (
        p for p in _WITH_OTHER_SIGNS if (p.linked and p.linked in linked) or p.description == said
    )
    return _by_generator(meta.get("generator", "").lower()) or next(others, None)


@lru_cache(maxsize=64)
def _by_generator(tag: str) -> Platform | None:
    """The platform that the tag names first."""
    found = [
        (m.start(), p) for p in PLATFORMS if p.generator and (m := re.search(p.generator, tag))
    ]
    return min(found, key=lambda pair: pair[0])[1] if found else None
