"""The labels of the links that may lead to a page's own tools; see core/policy/page_tools.py."""

from selectolax.lexbor import LexborHTMLParser

from hivecrawl.core.pages import Page
from hivecrawl.core.policy.page_tools import tool_links
from hivecrawl.core.policy.texts import words_in
from hivecrawl.core.urls.parts import clean
from hivecrawl.extraction.html.links import Resolver

_LONGEST_LABEL = 80  # characters


def tool_labels(tree: LexborHTMLParser, page: Page, absolute: Resolver) -> dict[str, list[str]]:
    """By URL. A label leaves out figures and the page's name, as in "3 changes to Tides"."""
    if not (tools := tool_links(page)):
        return {}
    own, labels = set(words_in(f"{page.title} {page.url}")), dict[str, dict[str, None]]()
    for node in tree.css("a[href]"):
        target = absolute(node.attributes["href"] or "")
        if target and (url := clean(target)) in tools:
            words = words_in(node.text(separator=" ")[:_LONGEST_LABEL])
            label = " ".join(word for word in words if word not in own and not word.isdigit())
            labels.setdefault(url, {})[label] = None
    return {url: list(each) for url, each in labels.items()}
