"""Read an HTML page into a Page."""

from selectolax.lexbor import LexborHTMLParser, LexborNode
from w3lib.encoding import html_to_unicode

from hivecrawl.core.pages import Choice, Hop, Page
from hivecrawl.core.text import one_line
from hivecrawl.extraction.html import shells
from hivecrawl.extraction.html.declared import Declared, read_declared
from hivecrawl.extraction.html.links import find_links, resolver
from hivecrawl.extraction.html.metadata.fields import page_metadata, site_name
from hivecrawl.extraction.html.metadata.titles import has_parts, page_title
from hivecrawl.extraction.html.normalise.players import players_as_links
from hivecrawl.extraction.html.normalise.steps import normalise
from hivecrawl.extraction.html.parse import check_size, parse
from hivecrawl.extraction.html.select.selection import select
from hivecrawl.extraction.html.stand_ins.decision import stand_in
from hivecrawl.extraction.html.to_markdown.writer import to_markdown

_SITE_LINKS = "header a, #header a, a.brand, a.logo, a.navbar-brand, .site-title, a[rel=home]"


def read_html(body: bytes, url: str, content_type: str | None, choice: Choice) -> Page:
    """Raises ValueError if a selector of `choice` is not valid CSS."""
    check_size(body)
    page, text = Page(url, "html", content_type), html_to_unicode(content_type, body, url=url)[1]
    tree = parse(text, content_type)
    declared = read_declared(tree)
    normalise(tree, declared)
    absolute = resolver(url, declared.base)
    roots, skipped = select(tree, text, declared, choice)
    with players_as_links(tree, skipped):
        content = to_markdown(roots, skipped, absolute)
    page.title = _title(tree, url, declared)
    page.links = find_links(tree, url, declared, absolute, content.link_ids, content.markdown)
    page.metadata = page_metadata(tree, url, declared, absolute) | {"anchors": content.anchors}
    page.robots_tags = declared.robots_tags
    page.is_article = declared.is_article
    page.needs_scripts = shells.needs_scripts(tree, content.markdown)
    is_chosen = choice.content_selector and tree.css_first(choice.content_selector)
    is_judged = not (is_chosen or (page.links and page.links[0].hop == Hop.REDIRECT))
    if is_judged and (found := stand_in(tree, url, declared, content.markdown, page.needs_scripts)):
        page.stands_in, page.reason, page.needs_scripts = found.cause.value, found.detail, False
    elif page.needs_scripts:
        page.reason = "the page is empty until its scripts run"
    elif not content.markdown:
        page.reason = "the page has no content" if tree.body else "the page holds only frames"
    else:
        page.markdown = content.markdown
        page.plain_text = shells.wrapped_text(tree, content.markdown)
    return page


def _title(tree: LexborHTMLParser, url: str, declared: Declared) -> str:
    title = declared.title or declared.first("og:title") or ""
    if title and not has_parts(title):
        return title
    headlines = [_label(node) for node in [*tree.css("h1")[:3], *tree.css("h2")[:3]]]
    site_link = tree.css_first(_SITE_LINKS)
    brand = _label(site_link) if site_link else ""
    sites = [site_name(declared) or "", "" if brand in headlines else brand]
    return page_title(title, headlines, sites, url)


def _label(node: LexborNode) -> str:
    return one_line(node.text()[:1000]).rstrip("¶ ")
