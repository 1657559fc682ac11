"""Code blocks: their exact text, and their language."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from hivecrawl.core.text import without_controls
from hivecrawl.extraction.html.tags import BLOCKS, NEVER_TEXT, TEXT, names

# Highlighters that lay code out without <pre>.
OTHER_CODE_BLOCKS = (
    "div.fragment, div.cm-content, table.js-file-line-container, td.code > .container"
)

_LANGUAGE_CLASS = re.compile(
    r"(?:(?<!\S)(?:language|lang|highlight-source|highlight|src)-|brush:\s*|sourceCode\s+)"
    r"([\w+#.-]+)"
)
_LANGUAGE_NAME = re.compile(r"[\w+#.-]{1,30}")
_BARE_LANGUAGES = names(
    "bash c cpp csharp css go haskell html java javascript js json kotlin perl php python ruby"
    " rust scala sh shell sql swift toml typescript xml yaml"
)
_NO_LANGUAGE = names("default none plain plaintext undefined auto nohighlight wrapper")
_LINE_CLASSES = names("line code-line token-line")
_NOT_LINES = names("td tbody")


def code_of(root: LexborNode, skipped: set[int], link_ids: set[int]) -> str:
    """The text as displayed. The links within are added to `link_ids`."""
    pieces: list[str] = []
    line_ended = False
    unbroken = "\n" not in root.text().strip()
    stack: list[tuple[Iterator[LexborNode], bool]] = []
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
                stack.append((children, is_line))
                children = node.iter(include_text=True)
                break
        else:
            if not stack:
                break
            children, was_line = stack.pop()
            line_ended = line_ended or was_line
    code = without_controls("".join(pieces).replace("\r\n", "\n"))
    return code.strip("\n") if code.strip() else ""


def _is_line(node: LexborNode) -> bool:
    return not _LINE_CLASSES.isdisjoint((node.attributes.get("class") or "").split())


def language_of(block: LexborNode) -> str:
    """Named on the block, on its <code>, or on a wrapper close around it."""
    own = [*(child for child in block.iter() if child.tag == "code"), block][-2:]
    nodes = own.copy()
    while len(nodes) < len(own) + 3 and (parent := nodes[-1].parent) and parent.tag != "body":
        nodes.append(parent)
    for place, node in enumerate(nodes):
        attributes = node.attributes
        classes = attributes.get("class") or ""
        found = _LANGUAGE_CLASS.search(classes)
        name = attributes.get("data-language") or attributes.get("data-lang")
        name = name or (found[1] if found else None)
        if not name and place < len(own):
            name = next((word for word in classes.split() if word in _BARE_LANGUAGES), None)
        if name and _LANGUAGE_NAME.fullmatch(name):
            return "" if name.lower() in _NO_LANGUAGE else name.lower()
    return ""
