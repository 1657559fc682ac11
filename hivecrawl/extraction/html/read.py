"""Read an HTML page into a Page."""

from w3lib.encoding import html_to_unicode

from hivecrawl.core.pages import Choice, Hop, Page
from hivecrawl.extraction.html import shells
from hivecrawl.extraction.html.declared import read_declared
from hivecrawl.extraction.html.links import find_links, resolver
from hivecrawl.extraction.html.metadata.fields import page_facts
from hivecrawl.extraction.html.metadata.headlines import read_heading
from hivecrawl.extraction.html.normalise.players import players_as_links
from hivecrawl.extraction.html.normalise.steps import normalise
from hivecrawl.extraction.html.parse import check_size, parse
from hivecrawl.extraction.html.select.named import Named
from hivecrawl.extraction.html.select.selection import select
from hivecrawl.extraction.html.stand_ins.decision import stand_in
from hivecrawl.extraction.html.to_markdown.writer import to_markdown


def read_html(body: bytes, url: str, content_type: str | None, choice: Choice) -> Page:
    """Raises ValueError if a selector of `choice` is not valid CSS."""
    check_size(body)
    page, text = Page(url, "html", content_type), html_to_unicode(content_type, body, url=url)[1]
    tree = parse(text, content_type)
    declared, named = read_declared(tree), Named(tree, choice)
    normalise(tree, declared)
    absolute = resolver(url, declared.base)
    page.title, headline = read_heading(tree, url, declared)
    metadata, scraps = page_facts(tree, url, declared, absolute, headline)
    is_chosen = bool(named.content())
    roots, skipped, is_thread = select(tree, text, declared, choice, named)
    with players_as_links(tree, skipped):
        left_out = skipped if is_chosen or is_thread else skipped | scraps
        content = to_markdown(roots, left_out, absolute)
    page.links = find_links(tree, url, declared, absolute, content.link_ids, content.markdown)
    page.metadata = metadata | {"anchors": content.anchors}
    page.robots_tags = declared.robots_tags
    page.is_article = declared.is_article
    page.needs_scripts = shells.needs_scripts(tree, content.markdown)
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
