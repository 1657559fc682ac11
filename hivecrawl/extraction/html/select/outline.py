"""A page as a row of text blocks, and the boxes (block-level elements) that hold them."""

import re
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from hivecrawl.extraction.html.select.class_names import NAMELESS, Name, name_of
from hivecrawl.extraction.html.tags import BLOCKS, NEVER_TEXT, names

_WIDE = re.compile(r"[\u2e80-\u9fff\uac00-\ud7af]+")
_PROFILE = re.compile(r"/(?:u|~\w+$|users?|members?|memberlist|profiles?|people)(?:[/?;]|\.php|$)")
_MEDIA = names("img iframe amp-img")
_STRONG = names("b strong")
_CONTROLS = names("button label")


@dataclass(slots=True)
class Box:
    """A block-level element. It holds the text blocks from `start` up to `end`."""

    node_id: int
    tag: str
    label: str  # its class, id, role and itemprop
    parent: int
    start: int
    end: int = 0
    is_main: bool = False
    classes: str = ""
    name: Name = NAMELESS  # what the tag and the label say, if it holds text


@dataclass(slots=True)
class Block:
    """A run of inline content between two block boundaries."""

    box: int = 0
    text: str = ""
    size: int = 0
    linked: int = 0  # how much of `size` is in links
    links: int = 0
    local_links: int = 0  # to a place on this page
    outward_links: int = 0  # with a host of their own
    profile_links: int = 0  # to a member's page
    strong: int = 0
    controls: int = 0
    media: int = 0
    label: str = ""  # of its first inline elements
    position: int = 0  # the number of text blocks before it
    node_ids: list[int] = field(default_factory=list)  # its text and media nodes


@dataclass(slots=True)
class Outline:
    boxes: list[Box]  # in document order; the first is the root
    blocks: list[Block]  # those with text
    pictures: list[Block]  # those with media or links but no text


def size_of(text: str) -> int:
    """Length, with a Chinese, Japanese or Korean character worth three letters."""
    if text.isascii():
        return len(text)
    return len(text) + 2 * sum(map(len, _WIDE.findall(text)))


def outline_of(root: LexborNode, skipped: set[int]) -> Outline:
    boxes = [Box(root.mem_id, root.tag or "", "", -1, 0)]
    outline = Outline(boxes, [], [])
    blocks = outline.blocks
    block, box = Block(), 0
    pieces: list[str] = []
    in_link = in_strong = in_control = 0
    stack: list[tuple[LexborNode | None, str]] = []  # what follows each open element, and its tag
    following = root.first_child

    def end_block() -> None:
        nonlocal block
        block.box, block.position = box, len(blocks)
        block.text = " ".join("".join(pieces).split())
        block.size = size_of(block.text)
        (blocks if block.text else outline.pictures).append(block)
        block = Block()
        pieces.clear()

    while True:
        while following is not None:
            node, following = following, following.next
            if node.is_text_node:  # quicker to ask than the tag
                text = node.text_content or " "
                if text.isspace():
                    if pieces:
                        pieces.append(" ")
                    continue
                pieces.append(text)
                block.node_ids.append(node.mem_id)
                if in_link or in_strong or in_control:
                    size = size_of(" ".join(text.split()))
                    block.linked += size if in_link else 0
                    block.strong += size if in_strong else 0
                    block.controls += size if in_control else 0
                continue
            tag, node_id = node.tag or "", node.mem_id
            if tag in NEVER_TEXT or node_id in skipped:
                continue
            if tag in _MEDIA:
                block.media += 1
                block.node_ids.append(node.mem_id)
                continue
            if tag in BLOCKS:
                attributes = node.attributes
                if block.node_ids:
                    end_block()
                block.label = ""
                label = classes = ""
                is_main = tag == "main"
                if attributes:
                    label, classes = _label(attributes), (attributes.get("class") or "")[:300]
                    is_main = is_main or attributes.get("role") == "main"
                if tag == "nav" and not is_main:
                    label += f" {(attributes.get('aria-label') or '')[:50]}"
                boxes.append(Box(node_id, tag, label, box, len(blocks), 0, is_main, classes))
                box = len(boxes) - 1
            else:
                opens_block = not pieces and tag != "br" and len(block.label) < 200
                attributes = node.attributes if opens_block or tag == "a" else {}
                if tag == "a":
                    href = attributes.get("href")
                    if href is None:
                        tag = "span"
                    else:
                        in_link += 1
                        block.links += 1
                        block.local_links += href.startswith("#")
                        block.outward_links += href.startswith("http")
                        block.profile_links += _leads_to_profile(href)
                        if node.first_child is None:
                            block.node_ids.append(node.mem_id)  # laid over a card
                elif tag in _STRONG:
                    in_strong += 1
                elif tag in _CONTROLS:
                    in_control += 1
                elif tag == "br":
                    pieces.append(" ")
                if opens_block:
                    block.label += f" {tag} {_label(attributes)}"
            stack.append((following, tag))
            following = node.first_child
        if not stack:
            break
        following, tag = stack.pop()
        if tag in BLOCKS:
            if block.node_ids:
                end_block()
            closed = boxes[box]
            closed.end, box = len(blocks), closed.parent
            if closed.start < closed.end:
                closed.name = name_of(tag, closed.label)
        elif tag == "a":
            in_link -= 1
        elif tag in _STRONG:
            in_strong -= 1
        elif tag in _CONTROLS:
            in_control -= 1
    if block.node_ids:
        end_block()
    boxes[0].end = len(blocks)
    return outline


def _leads_to_profile(href: str) -> bool:
    return bool(_PROFILE.search("/" + href.replace("action=", "/")))


def _label(attributes: dict[str, str | None]) -> str:
    get = attributes.get
    label = get("class") or ""
    if len(attributes) > 1 or not label:
        for name in ("id", "itemprop", "data-testid", "role"):
            if value := get(name):
                label += f" {value}"
    return label[-300:]
