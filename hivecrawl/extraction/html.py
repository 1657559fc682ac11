"""Read an HTML page into a Page."""

import re

import html_to_markdown
from selectolax.lexbor import LexborHTMLParser

from hivecrawl.core.pagination import is_next_page
from hivecrawl.core.records import Choice, Hop, Link, Page
from hivecrawl.core.urls import resolve

_CHROME = "script,style,nav,body>header,footer,aside,#header,#footer,.navheader,.navfooter"


def read_html(text: str, url: str, content_type: str | None, choice: Choice) -> Page:
    tree = LexborHTMLParser(re.sub(r"<(script|a|title)\b([^<>]*)/>", r"<\1\2></\1>", text))
    page = Page(url, "html", content_type)
    page.metadata = dict.fromkeys(
        ("author", "published", "language", "description", "site", "canonical")
    )
    base_tag, title = tree.css_first("base[href]"), tree.css_first("head title")
    base = (base_tag and resolve(url, base_tag.attributes["href"] or "")) or url
    page.title = title.text().strip() if title else ""
    page.is_article = bool(tree.css_first("article, meta[property='og:type'][content=article]"))
    for meta in tree.css("meta[content]"):
        content = meta.attributes["content"] or ""
        if re.search("noindex|nofollow|none", content, re.I):
            page.robots_tags.append(((meta.attributes.get("name") or "").lower(), content))
        found = re.match(r"\s*0\s*;\s*url\s*=\s*['\"]?([^'\"]+)", content, re.I)
        if found and meta.parent and meta.parent.tag != "noscript":
            page.links.append(Link(resolve(base, found[1]) or url, Hop.REDIRECT, True))
    anchors = tree.css("a[href], frame[src]")
    for node in tree.css(_CHROME):
        node.decompose(recursive=False)
    main = tree.css_first(choice.content_selector or "main, [role=main]") or tree.body
    inside = {node.mem_id for node in main.css("a")} if main else set()
    for node in anchors:
        attributes = node.attributes
        if target := resolve(base, attributes.get("href") or attributes.get("src") or ""):
            node.attrs["href"] = target
            if node.tag == "frame":
                page.links.append(Link(target, Hop.FRAME, True))
            elif attributes.get("rel") == "next" and is_next_page(url, target):
                page.links.append(Link(target, Hop.NEXT_PAGE, True))
            else:
                page.links.append(Link(target, Hop.LINK, node.mem_id in inside))
    page.markdown = (html_to_markdown.convert(main.html or "").content or "") if main else ""
    page.reason = "" if page.markdown.strip() else "the page has no text"
    return page
