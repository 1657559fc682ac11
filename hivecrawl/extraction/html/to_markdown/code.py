"""Code blocks: their exact text, as a diff where lines are marked as changed."""

from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from hivecrawl.core.text import without_controls
from hivecrawl.extraction.html.tags import BLOCKS, NEVER_TEXT, TEXT, names
from hivecrawl.extraction.html.to_markdown.diffs import as_diff

_LINE_CLASSES = names("line code-line token-line")
_NOT_LINES = names("td tbody")
_SIGNS = {"ins": "+", "del": "-"}


class Code(NamedTuple):
    text: str
    is_diff: bool = False


def code_of(root: LexborNode, skipped: set[int], link_ids: set[int]) -> Code:
    """The text as displayed. The links within are added to `link_ids`."""
    signs: dict[int, str] = {}  # of the pieces that are marked as added or removed
    sign = ""
    pieces: list[str] = []
    line_ended = False
    unbroken = "\n" not in root.text().strip()
    stack: list[tuple[Iterator[LexborNode], bool, str]] = []
    children: Iterator[LexborNode] = root.iter(include_text=True)
    while True:
        for node in children:
            tag = node.tag
            if tag == TEXT or tag == "br":
                text = "\n" if tag == "br" else node.text_content or ""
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
                is_line = (tag in BLOCKS and tag not in _NOT_LINES) or (unbroken and _is_line(node))
                if is_line:
                    if pieces and not pieces[-1].endswith("\n") and (line_ended or pieces[-1]):
                        pieces.append("\n")
                    pieces.append("")
                    line_ended = False
                stack.append((children, is_line, sign))
                sign = _SIGNS.get(tag or "", sign)
                children = node.iter(include_text=True)
                break
        else:
            if not stack:
                break
            children, was_line, sign = stack.pop()
            line_ended = line_ended or was_line
    diff = signs and as_diff([(text, signs.get(at, "")) for at, text in enumerate(pieces)])
    return Code(_trimmed(diff or "".join(pieces)), bool(diff))


def _trimmed(text: str) -> str:
    code = without_controls(text.replace("\r\n", "\n"))
    return code.strip("\n") if code.strip() else ""


def _is_line(node: LexborNode) -> bool:
    return not _LINE_CLASSES.isdisjoint((node.attributes.get("class") or "").split())
