"""Code of several lines, which a style or its <br>s lay out as <pre> would."""

import re
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.extraction.html.normalise.edits import (
    append,
    classes_of,
    element,
    replace,
    wrap_children,
)
from hivecrawl.extraction.html.normalise.finding import (
    Classes,
    Nesting,
    ancestors_of,
    attribute,
    unique,
)
from hivecrawl.extraction.html.normalise.sheets import class_rules
from hivecrawl.extraction.html.tags import BLOCKS, TEXT, names

_Box = tuple[LexborNode, str]  # with its names and styles

_KEEPS_SPACES = re.compile(r"white-?space(?:-collapse)?(?::\s*|-)(?:pre(?!-line)|break-spaces)")
_MONOSPACED = re.compile(r"mono|courier|consolas|menlo|(?<![a-z])code|highlight", re.IGNORECASE)
_NAMES_CODE = re.compile(
    r"(?<!\S)(?:language-|lang-|hljs|block(?!\S))|display:\s*block|highlight|code-?block"
)
_LOOSE_CODE = (
    "code[style], code[class*=whitespace], code[class*=lang], code.hljs, code.block, code > br,"
    " [class*=highlight] > code, [class*=code] > code, div > div.code-line:first-child,"
    " div > div.token-line:first-child, div.w3-code,"
    " div[style*=white-space], div[class*=whitespace-pre], p[style*=monospace]"
)
# Advertisements and embeds have these names too, so the box must also read as code.
_BOXES = names("code code-block codeblock code-snippet sourcecode source-code programlisting")
_IN_CODE = names("-text br span font b i em strong code tt")
_READS_AS_CODE = re.compile(r"[={}<]|\$(?!\d)|\w\(|;$| --?[a-z]", re.MULTILINE)
_GLANCE = 200  # nodes
_LINES = names("code-line token-line")
_SOURCE_SPACE = re.compile(r"[ \t\r\n]+")


def loose_code_as_listings(tree: LexborHTMLParser, classes: Classes) -> None:
    rules = {n: rule for n, rule in class_rules(classes, "monospace") if _KEEPS_SPACES.search(rule)}
    found = [node.parent if _is_line(node) else node for node in classes.css(_LOOSE_CODE)]
    found += (node for node in classes.having(rules) if node.tag in ("div", "p", "code"))
    found += (n for n in classes.having(_BOXES) if n.tag in ("div", "p") and _reads_as_code(n))
    boxes = [(n, looks) for n in unique(filter(None, found)) if (looks := _looks_of(n, rules))]
    for node, looks in _outermost(tree, boxes) if boxes else ():
        if node.css_first("img, iframe"):
            continue  # a gallery or an embed, whose short code the author set in <code>
        has_breaks = any(part.mem_id != node.mem_id for part in node.css("br, div"))
        if _KEEPS_SPACES.search(looks) or (not has_breaks and _NAMES_CODE.search(looks)):
            if has_breaks or "\n" in node.text().strip():
                _as_listing(node)
        elif has_breaks:
            _spaces_as_shown(node)
            _as_listing(node)


def _outermost(tree: LexborHTMLParser, boxes: list[_Box]) -> list[_Box]:
    """Less those that hold a listing, or lie in one."""
    with_listing = ancestors_of(tree.tags("pre"))
    ids = {node.mem_id for node, _ in boxes} - with_listing
    nesting = Nesting(lambda node: node.tag == "pre" or node.mem_id in ids)
    return [(node, looks) for node, looks in boxes if node.mem_id in ids and not nesting.of(node)]


def _looks_of(node: LexborNode, rules: dict[str, str]) -> str | None:
    """The names and styles that bear on its spaces, or None if it is no box of code."""
    own = classes_of(node)
    looks = " ".join([*own, attribute(node, "style"), *(rules.get(name, "") for name in own)])
    if node.tag == "code":
        if node.parent is None or node.parent.tag == "pre" or not _stands_alone(node):
            return None
        inner = attribute(node.first_child or node, "style")
        return f"{looks} {attribute(node.parent, 'class')} {inner}"
    if {child.tag == "div" and _is_line(child) for child in node.iter()} == {True}:
        return "white-space: pre"
    if not _BOXES.isdisjoint(own):
        return f"{looks} code-block"
    return looks if _MONOSPACED.search(looks) else None


def _reads_as_code(box: LexborNode) -> bool:
    parts = list(islice(box.traverse(include_text=True), 1, _GLANCE))
    text = "".join(part.text_content or "" for part in parts)
    return all(part.tag in _IN_CODE for part in parts) and bool(_READS_AS_CODE.search(text))


def _is_line(node: LexborNode) -> bool:
    return node.tag == "br" or not _LINES.isdisjoint(classes_of(node))


def _stands_alone(node: LexborNode) -> bool:
    """No word of a sentence is beside it."""
    for side, beyond in ((node.prev, "prev"), (node.next, "next")):
        blank = side is not None and side.tag == TEXT and not (side.text_content or "").strip()
        other = getattr(side, beyond) if blank else side
        if other is not None and other.tag not in BLOCKS and other.tag not in ("button", "br"):
            return False
    return node.parent is not None and node.parent.tag not in ("td", "th", "a", "dt")


def _as_listing(node: LexborNode) -> None:
    if node.tag == "code":
        listing = element(node, "pre")
        replace(node, listing)
        append(listing, node)
    else:
        wrap_children(node, "pre")
    for text in list(node.traverse(include_text=True)):
        if "\xa0" in (words := text.text_content or ""):
            replace(text, words.replace("\xa0", " "))


def _spaces_as_shown(node: LexborNode) -> None:
    at_line_start = True
    for text in list(node.traverse(include_text=True)):
        if text.tag != TEXT:
            at_line_start = at_line_start or text.tag in ("br", "div")
            continue
        shown = _SOURCE_SPACE.sub(" ", text.text_content or "")
        replace(text, shown.lstrip(" ") if at_line_start else shown)
        at_line_start = at_line_start and not shown.strip(" ")
