"""Footnotes and side notes become paragraphs in the flow of the text that they belong to."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.extraction.html.declared import Declared
from hivecrawl.extraction.html.dom import (
    Classes,
    Nesting,
    ancestors,
    ancestors_of,
    append,
    attribute,
    children_of,
    element,
    is_code,
    is_hidden,
    remove,
    replace,
    shown_text,
    sibling,
    siblings,
    unique,
)
from hivecrawl.extraction.html.patterns import lazy_pattern
from hivecrawl.extraction.html.tags import BLOCKS, HEADINGS, names

_REFERENCES = "a[href*='#'], [role=doc-noteref], sup > button, p button"
_POINTERS = ("popovertarget", "aria-controls", "aria-describedby")
_NOTE_ID = re.compile(r"fn|ftn|note", re.IGNORECASE)
_BACK = re.compile(r".ref|back")
_NUMBER = re.compile(r"\[?\d{1,3}]?")
_INLINE_NOTES = (
    "[role=doc-footnote], span[role=note], small[role=note], span[popover], d-footnote,"
    " span.aside, span.marginalia, span.refbody"
)
_NOTE_CLASS = lazy_pattern(
    r"(?:\w+-)?(?:side|margin|foot)[-_]?note(?:[-_]*(?:text|content|body|tooltip|pop\w+|note))?"
    r"|(?:side|margin)note_(?:\w*note|text|content|body)__[\w-]+"  # a CSS module's
    r"|modern-footnotes-footnote__note|ltx_note_outer",
    re.IGNORECASE,
)
_LIST_CLASSES = names("footnotes endnotes footnote-list footnotes-list")
_NOTES = names("p li dd")
_APART = names("footer dialog")
_FLOWS = names("div section article main body")
_LETTERS = re.compile(r"[^\W\d_]+")
_WORD = re.compile(r"[^\W\d]{4}\D*")
_REACH = 8  # ancestors


def place_notes(tree: LexborHTMLParser, classes: Classes, declared: Declared) -> None:
    references = _references(classes)
    around_text = ancestors_of(list(references.values()))
    marks = _marks_by_note(classes, references, around_text) if references else []
    placer = _Placer()
    covers = [(note, _cover(note, around_text), mark) for note, mark in marks]
    placer.shown.update(_gist(note) for note, cover, _ in covers if cover is None)
    is_covered = any(cover for _, cover, _ in covers)
    is_shop = is_covered and "product" in declared.types and not declared.is_story
    for note, cover, mark in covers:
        if cover is None or _is_small_print(note, cover, is_shop):
            continue
        if note.tag in BLOCKS or not _follows_words(note):
            placer.bring_out(note, cover, mark)
    for notes in classes.having(_LIST_CLASSES):
        placer.leave_footer(notes)
    named = classes.having(filter(_NOTE_CLASS.fullmatch, classes.containing("note")))
    covered = [note for note, cover, _ in covers if cover is not None]
    found = unique([*named, *classes.css(_INLINE_NOTES), *covered])
    inline = [node for node in found if node.tag in ("span", "small", "cite", "d-footnote")]
    wrappers = ancestors_of([node.parent for node in inline if node.parent and _gist(node)])
    in_code = Nesting(is_code)
    for note in inline:
        if note.mem_id not in wrappers and not in_code.of(note):
            placer.lift(note)
    for note in found:
        if note.tag in ("aside", "div") and note.mem_id not in wrappers:
            placer.unbox(note)
    for toggle in classes.having(["margin-toggle"]):  # Tufte CSS
        if shown_text(toggle) == "⊕":
            remove(toggle)


def _references(classes: Classes) -> dict[str, LexborNode]:
    """The first mark that points at each id."""
    found: dict[str, LexborNode] = {}
    for link in classes.css(_REFERENCES):
        pointer = link.attrs.get("href") or attribute(link, *_POINTERS)
        name = pointer.rpartition("#")[2].strip()
        if name and _is_mark(link, name):
            found.setdefault(name, link)
    return found


def _is_mark(link: LexborNode, name: str) -> bool:
    parent, child = link.parent, link.first_child
    is_raised = (parent and parent.tag == "sup") or (child and child.tag == "sup")
    if not (is_raised or _NOTE_ID.search(name) or link.attrs.get("role") == "doc-noteref"):
        is_numbered = link.tag == "button" and _NUMBER.fullmatch(shown_text(link))
        return bool(is_numbered) and _follows_words(link)
    if _BACK.search(name) or "back" in attribute(link, "class", "role"):
        return False
    label = shown_text(link)
    if not is_raised and attribute(link, "href").find("#") > 0:  # it may lead to another page
        return bool(_NUMBER.fullmatch(label))
    if name.startswith("ref"):  # "ref1" may name the note, or its mark in the text
        return bool(_NUMBER.fullmatch(label)) and _follows_words(link)
    return 0 < len(label) < 16 and not _WORD.fullmatch(label)


def _marks_by_note(
    classes: Classes, references: dict[str, LexborNode], around_text: set[int]
) -> list[tuple[LexborNode, LexborNode]]:
    """Each note with its mark. A target that holds only a number stands for the block it opens."""
    found = []
    for note in classes.css("[id], a[name]"):
        if mark := references.get(note.id or note.attrs.get("name") or ""):
            if note.tag not in BLOCKS and not _gist(note) and not _follows_words(note):
                note = next((node for node in ancestors(note, 3) if node.tag in _NOTES), note)
            if note.mem_id not in around_text:
                found.append((note, mark))
    return found


def _is_small_print(note: LexborNode, cover: LexborNode, is_shop: bool) -> bool:
    """Whether it is a shop's terms, which stand in the footer and may ask not to be quoted."""
    if cover.tag != "footer" or any(n.tag in ("article", "main") for n in ancestors(cover, _REACH)):
        return False
    return is_shop or any("data-nosnippet" in node.attrs for node in ancestors(note, _REACH))


def _cover(note: LexborNode, around_text: set[int]) -> LexborNode | None:
    """The outermost element that hides the note or sets it apart from the text."""
    cover = None
    for node in (note, *ancestors(note, _REACH)):
        if node.mem_id in around_text:
            break
        is_footer = "footer" in attribute(node, "class").lower()
        if node.tag in _APART or is_footer or is_hidden(node) or "popover" in node.attrs:
            cover = node
    return cover


def _gist(note: LexborNode) -> str:
    """Enough of a note to know it again, whatever number and arrow stand around it."""
    return "".join(_LETTERS.findall(shown_text(note)[:300]))[:60]


def _follows_words(note: LexborNode) -> bool:
    for node in (note, *ancestors(note, 3)):
        if node.tag in BLOCKS:
            break
        for other in siblings(node, forward=False):
            if other.tag in BLOCKS:
                break
            if len(_gist(other)) > 1:
                return True
    return False


class _Placer:
    def __init__(self) -> None:
        self.shown: set[str] = set()
        self._moved: set[int] = set()
        self._last_after: dict[int, LexborNode] = {}  # by paragraph, so that notes keep their order

    def bring_out(self, note: LexborNode, cover: LexborNode, mark: LexborNode) -> None:
        """Move a note, or the list that it is in, out of a footer or a pop-up."""
        if not (gist := _gist(note)) or gist in self.shown:
            return
        self.shown.add(gist)
        is_item = note.tag == "li" and note.parent and cover.mem_id != note.mem_id
        whole = note.parent if is_item and note.parent else note
        if whole.mem_id in self._moved:
            return
        self._moved.add(whole.mem_id)
        is_footer = "footer" in f"{cover.tag} {attribute(cover, 'class')}".lower()
        if not is_item and (is_hidden(cover) or not is_footer):
            self._put_after_paragraph(mark, _plain_copy(note, shown_text(mark)))
            return
        plain = _plain_copy(whole)
        before = sibling(whole, forward=False) if whole.mem_id != cover.mem_id else None
        parts = [before, plain] if before and before.tag in (*HEADINGS, "hr") else [plain]
        if any(above.tag == "article" for above in ancestors(cover, _REACH)):
            for part in parts:
                cover.insert_before(part, move=True)
        elif flow := next((n for n in ancestors(mark, 100) if n.tag in _FLOWS), None):
            append(flow, *parts)
        else:
            append(whole, *children_of(plain))

    def leave_footer(self, notes: LexborNode) -> None:
        """Notes that nothing links to are known by their name, in an article's own footer."""
        path = [notes, *ancestors(notes, 4)]
        tags = [node.tag for node in path]
        if "footer" in tags and "article" in tags[tags.index("footer") :] and _gist(notes):
            path[tags.index("footer")].insert_before(_plain_copy(notes), move=True)

    def unbox(self, note: LexborNode) -> None:
        """A note among the paragraphs stays where it is, but neither hidden nor aside."""
        before = sibling(note, forward=False)
        is_aside = note.tag == "aside" and "foot" not in attribute(note, "role", "class")
        if not (is_aside or is_hidden(note)) or not before or before.tag != "p":
            return
        if (gist := _gist(note)) and gist not in self.shown:
            replace(note, _plain_copy(note))

    def lift(self, note: LexborNode) -> None:
        """Take a note out of the middle of its sentence."""
        gist = _gist(note)
        if len(gist) < 4 or note.mem_id in self._moved:
            return
        if _follows_words(note):
            is_target = bool(note.id) and not is_hidden(note)
            if is_target or gist not in self.shown:
                self._put_after_paragraph(note, _plain_copy(note))
            remove(note)
        else:
            note.insert_before(" ")
            note.insert_after(" ")

    def _put_after_paragraph(self, mark: LexborNode, note: LexborNode) -> None:
        block = next((node for node in ancestors(mark, 100) if node.tag in BLOCKS), mark)
        if block.tag == "p" or block.tag in HEADINGS or block.tag not in BLOCKS:
            self._last_after.get(block.mem_id, block).insert_after(note, move=True)
            self._last_after[block.mem_id] = note
        else:
            append(block, note)


def _plain_copy(note: LexborNode, number: str = "") -> LexborNode:
    """What the note holds, moved into an element with no name and nothing that hides it."""
    if note.tag in ("ol", "ul"):
        return element(note, note.tag or "", *children_of(note), start=attribute(note, "start"))
    has_blocks = any(child.tag in BLOCKS for child in note.iter())
    needs_number = number and not has_blocks and not shown_text(note).startswith(number)
    label = [f"{number} "] if needs_number else []
    return element(note, "div" if has_blocks else "p", *label, *children_of(note))
