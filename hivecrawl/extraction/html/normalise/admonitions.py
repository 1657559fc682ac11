"""A boxed note or warning becomes a block quote that opens with its title."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.core.text import squeeze
from hivecrawl.extraction.html.dom import (
    Classes,
    children_of,
    classes_of,
    element,
    replace,
    retag,
    unique,
    wrap_children,
)
from hivecrawl.extraction.html.patterns import lazy_pattern
from hivecrawl.extraction.html.tags import ADMONITION, HEADINGS, TEXT, names

# Only generators of manuals use these names.
_CERTAIN = names(
    "admonition admonitionblock sidebarblock theme-admonition custom-block markdown-alert"
    " starlight-aside notecard nextra-callout book-hint hint-container custom-container"
    " confluence-information-macro kg-callout-card ghd-alert awsdocs-note"
)
# Any site may, so the box must also stand among paragraphs.
_LIKELY = names(
    "note tip hint info important warning caution danger attention callout alert notice notices"
    " NOTE TIP IMPORTANT WARNING CAUTION"
)
_KIND = "(?:note|tip|hint|info|important|warning|caution|danger)"
_COMPOUND = lazy_pattern(  # with a site's prefix, or the hash of a CSS module
    rf"(?:[a-z-]+[-_])?(?:(?:callout|notice|alert|box)[-_]+{_KIND}|{_KIND}[-_]+(?:box|callout))"
    r"(?:__\S+)?",
    re.IGNORECASE,
)
_ON_TEXT = names("note tip important warning caution attention")  # on a <p> or Doxygen's <dl>
_FOLDED = names("abstract success question failure bug example quote")  # as <details>
_ROLES = names("note alert doc-notice doc-tip")
_BOXES = names("div aside section details")
_NAMES = _CERTAIN | _LIKELY | {"sidebar", "topic"}
_UNNAMED = ", ".join(f"[role={role}]" for role in sorted(_ROLES))
_UNNAMED += ", details[class], [data-callout], [data-callout-type]"
_PROSE = HEADINGS | names("p pre ul ol dl table blockquote")
_PROSE_CLASSES = names("para paragraph")
_TITLE = re.compile(r"title|heading|header|label", re.IGNORECASE)
_BOLD = ", ".join([*HEADINGS, "strong", "b"])
_LONGEST_LIKELY = 3000  # characters
_LONGEST_TITLE = 200


def admonitions_as_quotes(tree: LexborHTMLParser, classes: Classes) -> None:
    compounds = filter(_COMPOUND.fullmatch, classes.containing("box", "callout", "notice", "alert"))
    for node in unique([*classes.having([*_NAMES, *compounds]), *classes.css(_UNNAMED)]):
        is_text = node.tag in ("p", "dl") and not _ON_TEXT.isdisjoint(classes_of(node))
        if (is_text or node.tag in _BOXES) and _is_admonition(node):
            _as_quote(node)


def _is_admonition(node: LexborNode) -> bool:
    classes = set(classes_of(node))
    if classes & _CERTAIN or node.attributes.keys() & {"data-callout", "data-callout-type"}:
        return node.css_first("h1") is None
    if (
        classes & {"sidebar", "topic"} and "contents" not in classes
    ):  # in DocBook and Sphinx, a titled box within a chapter
        title = node.css_first(
            ".sidebar > .titlepage, .sidebar > .title, p.sidebar-title, p.topic-title"
        )
        return title is not None and _stands_among_prose(node)
    is_named = classes & (_LIKELY | _FOLDED if node.tag == "details" else _LIKELY)
    if not (
        is_named or any(map(_COMPOUND.fullmatch, classes)) or node.attributes.get("role") in _ROLES
    ):
        return False
    if not _stands_among_prose(node) and not node.css_first(".title, .callout-title"):
        return False
    return not node.css_first("h1, form") and len(squeeze(node.text())) <= _LONGEST_LIKELY


def _stands_among_prose(node: LexborNode) -> bool:
    for way in ("prev", "next"):
        other = getattr(node, way)
        for _ in range(6):
            if other is None:
                break
            if other.tag in _PROSE or not _PROSE_CLASSES.isdisjoint(classes_of(other)):
                return True
            other = getattr(other, way)
    return False


def _as_quote(node: LexborNode) -> None:
    if "admonitionblock" in classes_of(node):
        _without_icon_table(node)
    if node.tag == "dl":
        for part in list(node.iter()):
            if part.tag in ("dt", "dd"):
                retag(part, "div").attrs["class"] = "title" if part.tag == "dt" else ""
    if title := _title(node):
        if "aria-hidden" in title.attributes:  # the box's own label says it to screen readers
            del title.attrs["aria-hidden"]
        if not title.css_first(_BOLD):
            wrap_children(title, "strong")
    elif (label := node.attributes.get("aria-label")) and (first := node.first_child):
        first.insert_before(element(node, "p", element(node, "strong", label)), move=True)
    node.attrs["class"] = ADMONITION  # its own name, such as sidebar, may suggest boilerplate
    wrap_children(retag(node, "div") if node.tag in ("aside", "p", "dl") else node, "blockquote")


def _without_icon_table(node: LexborNode) -> None:
    """Asciidoctor names the kind in a class, and draws it in a cell beside the text."""
    table, icon, text = (node.css_first(part) for part in ("table", "td.icon", "td.content"))
    if table and icon and text and len(classes_of(node)) > 1:
        kind = squeeze(icon.text()) or classes_of(node)[-1].capitalize()
        replace(table, element(node, "p", kind, class_="title"), *children_of(text))


def _title(box: LexborNode) -> LexborNode | None:
    first = next((node for node in box.iter(include_text=True) if node.text().strip()), None)
    if first is None or first.tag == TEXT or len(first.text()) > _LONGEST_TITLE:
        return None
    is_title = first.tag == "summary" or _TITLE.search(first.attributes.get("class") or "")
    return first if is_title else None
