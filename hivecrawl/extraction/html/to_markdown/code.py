"""Code blocks: their exact text, as a diff where lines are marked as changed."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from hivecrawl.core.text import without_controls
from hivecrawl.extraction.html.tags import BLOCKS, NEVER_TEXT, TEXT, names
from hivecrawl.extraction.html.to_markdown.superscripts import script_of

_LINE_CLASSES = names("line code-line token-line")
_LINE_CLASS = re.compile(r"(?:(?<![a-zA-Z])l|(?<=[a-z])L)ine(?:_\S*)?(?!\S)|(?<!\S)block(?!\S)")
_BLOCK_STYLE = re.compile(r"display:\s*(?:block|table-row)")
_NOT_LINES = names("td tbody")
_SCRIPTS = names("sup sub")
_SIGNS = {"ins": "+", "del": "-", "s": "-", "strike": "-"}

Piece = tuple[str, str]  # text, and "+", "-" or ""


class Code(NamedTuple):
    text: str
    is_diff: bool = False


def code_of(root: LexborNode, skipped: set[int], link_ids: set[int]) -> Code:
    """The text as displayed. The links within are added to `link_ids`."""
    signs: dict[int, str] = {}  # of the pieces that are marked as added or removed
    sign = ""
    pieces: list[str] = []
    line_ended = False
    has_lines = "\n" not in root.text().strip() or _opens_with_lines(root)
    stack: list[tuple[LexborNode | None, bool, str]] = []
    following = root.first_child
    while True:
        while following is not None:
            node, following = following, following.next
            tag = node.tag
            text = node.text_content if tag == TEXT else "\n" if tag == "br" else None
            if tag in _SCRIPTS and node.mem_id not in skipped:
                text = script_of(node, skipped)
            if text is not None:
                if line_ended and text.isspace() and "\n" in text:
                    continue  # between two elements that are lines
                if line_ended and not pieces[-1].endswith("\n"):
                    pieces.append("\n")
                if sign:
                    signs[len(pieces)] = sign
                pieces.append(text)
                line_ended = False
            elif tag not in NEVER_TEXT and tag != "button" and node.mem_id not in skipped:
                if tag == "a":
                    link_ids.add(node.mem_id)
                is_line = (tag in BLOCKS and tag not in _NOT_LINES) or (
                    has_lines and _is_line(node)
                )
                if is_line:
                    if pieces and not pieces[-1].endswith("\n") and (line_ended or pieces[-1]):
                        pieces.append("\n")
                    pieces.append("")
                    line_ended = False
                stack.append((following, is_line, sign))
                sign = _SIGNS.get(tag or "", sign)
                following = node.first_child
        if not stack:
            break
        following, was_line, sign = stack.pop()
        line_ended = line_ended or was_line
    may_differ = signs and root.tag != "code"  # a signature is struck out when it is deprecated
    diff = may_differ and _as_diff([(text, signs.get(at, "")) for at, text in enumerate(pieces)])
    return Code(_trimmed(diff or "".join(pieces)), bool(diff))


def _trimmed(text: str) -> str:
    code = without_controls(text.replace("\r\n", "\n"))
    return code.strip("\n") if code.strip() else ""


def _opens_with_lines(root: LexborNode) -> bool:
    """Whether it opens with two elements that are lines, with no line feed between them."""
    first = root.first_child
    if first is not None and first.tag == "code" and first.next is None:
        first = first.first_child
    second = first and first.next
    return all(node and node.is_element_node and _is_line(node) for node in (second, first))


def _is_line(node: LexborNode) -> bool:
    """Whether a style sheet makes a block of it."""
    attributes = node.attributes
    if not _LINE_CLASSES.isdisjoint((attributes.get("class") or "").split()):
        return True
    if _BLOCK_STYLE.search(attributes.get("style") or ""):
        return True
    if _hints_at_line(node):  # so may a token, as in "block comment", but not its neighbour too
        return not _beside(node) or any(map(_hints_at_line, _beside(node)))
    # Editors such as WeChat's and Medium's give each paragraph of a code block a <code> or an id.
    if (node.tag != "code" and "id" not in attributes) or not (parent := node.parent):
        return False
    beside = _beside(node)
    return parent.tag == "pre" and bool(beside) and all(_are_twins(node, n) for n in beside)


def _hints_at_line(node: LexborNode) -> bool:
    attributes = node.attributes if node.is_element_node else {}
    return "data-line" in attributes or bool(_LINE_CLASS.search(attributes.get("class") or ""))


def _beside(node: LexborNode) -> list[LexborNode]:
    return [other for other in (node.prev, node.next) if other is not None]


def _are_twins(node: LexborNode, other: LexborNode) -> bool:
    if node.tag != other.tag:
        return False
    return node.attributes == other.attributes if node.tag == "code" else bool(other.id)


def _as_diff(pieces: list[Piece]) -> str:
    """Write code whose changes are shown only by colour as a diff.

    Empty if nothing is removed and no whole line is added: the marks are then mere emphasis.
    """
    lines = _lines(pieces)
    signs = [{sign for text, sign in line if text.strip()} for line in lines]
    if not any("-" in found or found == {"+"} for found in signs):
        return ""
    texts = ["".join(text for text, _ in line) for line in lines]
    marked = [(text, found - {""}) for text, found in zip(texts, signs, strict=True)]
    if _has_signs([(text, found) for text, found in marked if found]):
        return "\n".join(texts)
    written = []
    for line, text, found in zip(lines, texts, signs, strict=True):
        if len(found) > 1:
            written += [f"-{_without(line, '+')}", f"+{_without(line, '-')}"]
        else:
            written.append(f"{''.join(found) or ' '}{text}" if text else "")
    return "\n".join(written)


def _has_signs(marked: list[tuple[str, set[str]]]) -> bool:
    """Whether the changed lines have + and - already. A lone indented dash is an option."""
    may_indent = any("+" in found for _, found in marked)
    return all((text.lstrip() if may_indent else text)[0] in found for text, found in marked)


def _lines(pieces: list[Piece]) -> list[list[Piece]]:
    lines: list[list[Piece]] = [[]]
    for text, sign in pieces:
        first, *others = text.split("\n")
        lines[-1].append((first, sign))
        lines += [[(other, sign)] for other in others]
    return lines


def _without(line: list[Piece], left_out: str) -> str:
    return "".join(text for text, sign in line if sign != left_out)
