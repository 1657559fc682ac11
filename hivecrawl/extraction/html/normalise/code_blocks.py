"""Leave only the code in a <pre>: no line numbers or bars, and changed lines as <ins> and <del>."""

import re
from itertools import islice, pairwise

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.core.text import squeeze
from hivecrawl.extraction.html.code_languages import KNOWN_LANGUAGES, language_of
from hivecrawl.extraction.html.dom import (
    Classes,
    Nesting,
    attribute,
    children_of,
    descendants,
    element,
    remove,
    shown_text,
    wrap_children,
)
from hivecrawl.extraction.html.patterns import lazy_pattern
from hivecrawl.extraction.html.tags import BLOCKS, TEXT, names

# Line numbers
_NUMBERS = re.compile(r"\s*+\d[\d\s]*+[.:|]?\s*+")
_UNSELECTABLE = (
    "pre [style*=user-select][style*=none], pre .select-none, pre [class*=unselectable],"
    " pre .noselect, pre .no-select, pre [aria-hidden=true],"
    " pre [class*=line-num], pre [class*=lineNum], pre [class*=LineNum], pre [class*=linenum]"
)
_NUMBER = re.compile(r"\s*+(\d{1,7}+)[ \xa0]*+[:|]?[ \xa0]*+")
_LITERAL = lazy_pattern(r"(?:.* )?(?:m[io]?|dv|lit|num|(?:hljs-)?number)")  # a highlighter's class
_OPENS_CODE = re.compile(r"[^\W\d]|[<#{$@]")
_GLANCE = 8  # nodes

# Pop-ups, changed lines, toolbars and prompts
_POP_UPS = (
    "pre [role=tooltip], pre [popover], pre [class*=popup-], pre [class*=popper__],"
    " pre [class*=tooltip-content], pre [class*=tooltip-text], pre .tooltiptext, pre .popover,"
    " pre .twoslash-completion-list, pre .twoslash-meta-line, pre .twoslash-tag-line,"
    " pre.twoslash .error, pre.twoslash .error-behind, pre.twoslash .meta-line,"
    " pre .hover-info, pre .hover-card, pre .hover-content, pre .dropdown-menu,"
    " pre .hljs-ln-numbers"
)
_CHANGED = (
    "pre [class*=diff], pre .ins, pre .del, pre .add, pre [class*=-add], pre [class*=add-],"
    " pre [class*=added], pre [class*=Added], pre [class*=addition], pre [class*=nserted],"
    " pre [class*=remove], pre [class*=Removed], pre [class*=del-], pre [class*=elete],"
    " pre [class*=deletion], pre [data-diff], pre [data-line-diff], pre [data-diff-type],"
    " pre [data-added], pre [data-removed]"
)
_WORD = re.compile(r"diff-(?:old|new)|[A-Z]?[a-z]+|(?<!\S)[-+](?!\S)")
_ADDED = names("+ add added addedline addition ins insert inserted plus diff-new")
_REMOVED = names("- remove removed del delete deleted deletedline deletion minus diff-old")
_HEADER = re.compile(r"header|toolbar", re.IGNORECASE)
_TOOL = re.compile(r"tool|head|lang|title|label|copy|file|action|try|run", re.IGNORECASE)
_COPY = lazy_pattern(
    r"\b(?:copy(?: code| to clipboard)?|copied!?|edit|run|try)(?!\S)", re.IGNORECASE
)
_LONGEST_TOOLBAR = 120  # characters
_PROMPT = re.compile(r"\s*+(?:In|Out)?\s*+\[[\d*\s]*+\]:\s*+")


def plain_code_blocks(tree: LexborHTMLParser, classes: Classes) -> None:
    if code_blocks := tree.tags("pre"):
        _drop_prompts(classes)
        _drop_pop_ups(classes)
        nesting = Nesting(lambda node: node.tag == "pre")
        code_blocks = [code_block for code_block in code_blocks if not nesting.of(code_block)]
        _drop_line_numbers(code_blocks, classes)
        _drop_toolbars(code_blocks)
        _drop_copy_labels(classes)
        _mark_changed_lines(classes)


def _drop_pop_ups(classes: Classes) -> None:
    for node in classes.css(_POP_UPS):
        remove(node)
    for trigger in classes.css("pre span.line div"):  # a style keeps it in its line
        trigger.unwrap(delete_empty=True)


def _drop_prompts(classes: Classes) -> None:
    """Remove a notebook's `In [1]:`, which stands in a box beside the code."""
    for node in classes.css("div[class*=prompt], div[class*=Prompt], pre.prompt"):
        if _PROMPT.fullmatch(node.text()):
            remove(node)


def _drop_line_numbers(code_blocks: list[LexborNode], classes: Classes) -> None:
    """Remove line numbers, which are known by their markup or by counting up."""
    for node in classes.css(_UNSELECTABLE):
        if node.tag != "code" and len(children_of(node)) == 1 and _NUMBERS.fullmatch(node.text()):
            remove(node)
    for code_block in code_blocks:
        for node in _counted_lines(code_block):
            remove(node)


def _counted_lines(code_block: LexborNode) -> list[LexborNode]:
    """The elements that open every line and count up by one, with the code right after them."""
    first = _first_number(code_block)
    if first is None or _LITERAL.fullmatch(name := attribute(first, "class")):
        return []
    marks = [
        (node, int(number[1]))
        for node in descendants(code_block)
        if node.tag == first.tag and attribute(node, "class") == name and _opens_a_line(node)
        if (number := _NUMBER.fullmatch(shown_text(node, _GLANCE)))
    ]
    if len(marks) <= max(1, code_block.text().strip().count("\n")):
        return []
    if any(below != above + 1 for (_, above), (_, below) in pairwise(marks)):
        return []
    if marks[0][1] != 1 and not name and first.tag != "td":
        return []  # years or status codes, in bold or in colour
    # Where the numbers are data, a space or a comma follows each.
    is_gutter = any(_OPENS_CODE.match(_text_after(node)) for node, _ in marks)
    return [node for node, _ in marks] if is_gutter else []


def _first_number(code_block: LexborNode) -> LexborNode | None:
    """The element that holds only the number with which the code block starts."""
    nodes = islice(code_block.traverse(include_text=True), _GLANCE)
    node = next((n for n in nodes if (n.text_content or "").strip()), None)
    if node is None or node.next or not _NUMBER.fullmatch(node.text_content or ""):
        return None
    while node is not None and node.next is None and node.mem_id != code_block.mem_id:
        node = node.parent
    return None if node is None or node.mem_id == code_block.mem_id else node


def _text_after(node: LexborNode) -> str:
    nodes = islice(node.next.traverse(include_text=True), _GLANCE) if node.next else ()
    return next(filter(None, (part.text_content for part in nodes)), "")


def _opens_a_line(node: LexborNode) -> bool:
    before = node.prev
    return before is None or before.tag == "br" or (before.text_content or "").endswith("\n")


def _drop_copy_labels(classes: Classes) -> None:
    for node in classes.css("pre [class*=copy]:not(.token), pre [class*=Copy]"):
        if node.tag != "code" and _COPY.fullmatch(shown_text(node)):
            remove(node)


def _mark_changed_lines(classes: Classes) -> None:
    for node in classes.css(_CHANGED):
        words = {word.lower() for word in _WORD.findall(_marks_of(node))}
        is_added, is_removed = bool(words & _ADDED), bool(words & _REMOVED)
        is_keyword = shown_text(node, 2).lower() in words - {"+", "-"}  # as in "keyword-delete"
        if node.tag != "code" and is_added != is_removed and not is_keyword:
            wrap_children(node, "ins" if is_added else "del")


def _marks_of(node: LexborNode) -> str:
    """Its classes, what it says of a diff, and the names of the flags that it has set."""
    return " ".join(
        (value or "") if name == "class" or "diff" in name else name
        for name, value in node.attributes.items()
        if name == "class" or "diff" in name or value in (None, "", "true")
    )


def _drop_toolbars(code_blocks: list[LexborNode]) -> None:
    """Remove toolbars. A language that one names goes to the code, and a title before it."""
    for code_block in code_blocks:
        for bar in _bars_within(code_block):
            label = _label_of(bar)
            remove(bar)
            if any(map(str.isalpha, label)) and not _names_language(label, code_block):
                code_block.insert_before(element(code_block, "p", label), move=True)
        above = _bar_above(code_block)
        if above is not None and _names_language(_label_of(above), code_block):
            remove(above)


def _bars_within(code_block: LexborNode) -> list[LexborNode]:
    """What stands beside the one <code> that holds the code block's text."""
    first = code_block.first_child
    if first is None or (first.tag == TEXT and (first.text_content or "").strip()):
        return []
    if len(codes := code_block.css("code")) != 1:
        return []
    bars, node = [], codes[0]
    if (top := node.first_child) and top.tag == "div" and top.next and _is_header(top):
        bars.append(top)
    while node.mem_id != code_block.mem_id and (parent := node.parent) is not None:
        for other in children_of(parent):
            if other.mem_id == node.mem_id or not (text := other.text().strip()):
                continue
            is_tool = other.tag == "button" or _TOOL.search(other.attributes.get("class") or "")
            is_bar = is_tool or (other.tag in BLOCKS and not _is_line(other))
            if not is_bar or len(squeeze(text)) > _LONGEST_TOOLBAR:
                return []
            bars.append(other)
        node = parent
    return bars[::-1]


def _is_header(node: LexborNode) -> bool:
    is_named = _HEADER.search(attribute(node, "class")) and not _is_line(node)
    return bool(is_named) and len(squeeze(node.text())) <= _LONGEST_TOOLBAR


def _is_line(node: LexborNode) -> bool:
    return "line" in (node.attributes.get("class") or "")


def _bar_above(code_block: LexborNode) -> LexborNode | None:
    node = code_block
    for _ in range(3):
        before = node.prev
        if before is not None and before.tag == TEXT and not (before.text_content or "").strip():
            before = before.prev
        if before is not None:
            is_tool = _TOOL.search(before.attributes.get("class") or "")
            is_bar = before.tag in ("div", "span", "figcaption", "header") and (
                is_tool or before.css_first("button")
            )
            return before if is_bar else None
        if node.parent is None:
            break
        node = node.parent
    return None


def _label_of(bar: LexborNode) -> str:
    if bar.tag == "button":
        return ""
    label = bar.text(separator=" ")
    for button in bar.css("button")[:5]:
        label = label.replace(button.text(separator=" "), " ", 1)
    rest = squeeze(_COPY.sub("", label))
    is_phrase = " " in rest and not _COPY.search(label.split()[-1])  # such as "Run as root"
    return squeeze(label) if is_phrase else rest


def _names_language(label: str, code_block: LexborNode) -> bool:
    name, declared = label.lower(), language_of(code_block)
    if name in KNOWN_LANGUAGES and not declared:
        code_block.attrs["data-language"] = name
    return name in KNOWN_LANGUAGES or (bool(name) and name == declared)
