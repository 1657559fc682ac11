"""Pages on which Swagger UI, Redoc, Scalar, RapiDoc or Stoplight Elements shows a description."""

from collections.abc import Iterator
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from hivecrawl.core.pages import ExtractOptions, Hop, Page
from hivecrawl.core.urls.parts import resolve
from hivecrawl.extraction.html.declared import read_declared
from hivecrawl.extraction.html.parse import check_size, parse
from hivecrawl.extraction.html.read import read_html
from hivecrawl.extraction.openapi import labels, settings
from hivecrawl.extraction.openapi.description import Node, is_description, mapping
from hivecrawl.extraction.openapi.loading import loaded
from hivecrawl.extraction.openapi.writer import page_of

_ATTRIBUTES = {
    "redoc[spec-url], rapi-doc[spec-url]": "spec-url",
    "script#api-reference[data-url]": "data-url",
    "elements-api[apidescriptionurl]": "apidescriptionurl",
}


def read_viewer(body: bytes, url: str, content_type: str | None, options: ExtractOptions) -> Page:
    """Only elements and scripts count, so a page that explains a viewer is read as any other."""
    check_size(body)
    tree = parse(html_to_unicode(content_type, body, url=url)[1], content_type)
    scripts, declared = list(_scripts(tree)), read_declared(tree)
    data = None if options.content_selector else _embedded(tree, scripts)
    if data and any("__redoc_" in script for script in scripts):
        page = Page(url, "html")  # its text is the description again, without methods and paths
        page.robots_tags = declared.robots_tags
    else:
        page = read_html(body, url, content_type, options)
    if page.stands_in or any(link.hop == Hop.REDIRECT for link in page.links):
        return page
    if data:
        return _joined(page, page_of(data, url, content_type, len(body)))
    base = resolve(url, declared.base or "") or url
    return settings.leading_to(page, base, _addresses(tree, scripts, base))


def _scripts(tree: LexborHTMLParser) -> Iterator[str]:
    """Those that start a viewer, and Scalar's settings."""
    for node in tree.css("script"):
        if node.id == "api-reference":
            yield node.attributes.get("data-configuration") or ""
        elif settings.CALL.search(text := node.text()):
            yield text


def _embedded(tree: LexborHTMLParser, scripts: list[str]) -> Node | None:
    for node in tree.css("script#api-reference"):
        with suppress(ValueError):
            if is_description(data := loaded(node.text())):
                return mapping(data)
    return next(filter(None, map(settings.embedded, scripts)), None)


def _addresses(tree: LexborHTMLParser, scripts: list[str], base: str) -> list[str]:
    found = [node.attributes[name] for css, name in _ATTRIBUTES.items() for node in tree.css(css)]
    found += [address for script in scripts for address in settings.addresses(script)]
    if not found and (own := tree.css_first("script#swagger-settings, script#redoc-settings")):
        found = [*settings.addresses(own.text())] or [labels.OWN_DESCRIPTION]
    if not found and tree.css_first("#swagger-ui"):
        sources = (resolve(base, node.attributes["src"] or "") for node in tree.css("script[src]"))
        found = [url for url in sources if url and labels.is_viewer_script(url)]
    return list(filter(None, found))


def _joined(page: Page, description: Page) -> Page:
    if not page.markdown:
        description.links += page.links
        description.robots_tags = page.robots_tags
        return description
    page.markdown += f"\n\n{description.markdown}"
    page.links += description.links
    page.metadata["anchors"] += description.metadata["anchors"]
    return page
