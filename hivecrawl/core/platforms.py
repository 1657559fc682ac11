"""What is known of web software: how it is recognised, its views and its listings.

The general rules, in policy/views.py and extraction/html/listings.py, do without any of this.
"""

from collections.abc import Mapping
from functools import lru_cache
from types import MappingProxyType
from typing import NamedTuple


class Platform(NamedTuple):
    name: str
    generator: str = ""  # how its generator tag begins, in lower case
    linked: str = ""  # part of the address of a <link>, for sites that hide that tag
    description: str = ""  # its whole description tag, which it puts on every page
    views: Mapping[str, str] = MappingProxyType(
        {}
    )  # by kind: a pattern for the decoded path and query
    listing: str = ""  # CSS that only its listings match
    introduction: str = ""  # CSS for the text that an author can give a listing
    single: str = ""  # CSS that only its real pages match


_SPECIAL = (
    r"(?:/|[?&]title=)(?:Special|Spezial|Spécial|Especial|Speciale|Speciaal|Specjalna|Speciální"
    r"|Spesial|Speciel|Toiminnot|Özel|Istimewa|Служебная|Спеціальна|特別|特殊|특수|خاص|מיוחד):"
)
_CGIT_REPOSITORY = r"^(?:/(?!tree/|about/)[^/?]+)+"

PLATFORMS = (
    Platform(
        "WordPress",
        generator="wordpress",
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
    ),
    Platform(
        "MediaWiki",
        generator="mediawiki",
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
    ),
    Platform(
        "DokuWiki",
        generator="dokuwiki",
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
        generator="cgit",
        views={
            "history": rf"{_CGIT_REPOSITORY}/(?:log|commit|refs|tag|blame|stats|atom)/"
            r"|[?&](?:id|h)=",
            "diff": rf"{_CGIT_REPOSITORY}/(?:diff|rawdiff|patch)/",
            "export": rf"{_CGIT_REPOSITORY}/plain/",
            "sort order": r"\?s=",
        },
        listing="table[summary='tree listing'], table[summary='repository list'],"
        " table[summary='repository info']",
    ),
    Platform(
        "gitweb",
        generator="gitweb",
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
        generator="drupal",
        views={"reply": r"/comment/reply/", "history": r"/node/\d+/revisions"},
        listing="body.path-taxonomy, body.page-taxonomy-term",
        introduction=".taxonomy-term, .term-listing-heading",
    ),
    Platform(
        "Ghost",
        generator="ghost",
        listing="body.tag-template, body.author-template, body.paged",
        single="body.post-template, body.page-template",
    ),
    Platform(
        "Discourse",
        generator="discourse",
        listing="body.crawler .topic-list-container, body.crawler table.category-list",
    ),
)
BY_NAME = {platform.name: platform for platform in PLATFORMS}


@lru_cache(maxsize=64)
def _by_generator(generator: str) -> Platform | None:
    said = generator.lower()
    return next((p for p in PLATFORMS if p.generator and said.startswith(p.generator)), None)


def platform_of(meta: Mapping[str, str], linked: str) -> Platform | None:
    """`linked` has the addresses of the page's <link> elements."""
    said = meta.get("description") or None
    others = (p for p in PLATFORMS if (p.linked and p.linked in linked) or p.description == said)
    return _by_generator(meta.get("generator", "")) or next(others, None)
