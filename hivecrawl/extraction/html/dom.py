"""Search and edit a page's tree, at a cost that stays low on large and hostile pages."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property, lru_cache
from itertools import compress, islice
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.extraction.html.patterns import lazy_pattern
from hivecrawl.extraction.html.tags import CODE_BLOCKS, NEVER_TEXT, TEXT, names

SPOKEN_NAME = lazy_pattern(  # of text for screen readers, with or without a site's own prefix
    r"sr-only|visually-?hidden|screen-reader-(?:text|only)"
    r"|(?!not-)\w{1,6}[-_](?:is-)?(?:sr-only|visually-?hidden|hidden-accessible|screen-reader-only)"
)
HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.I)

_ATTRIBUTE = re.compile(r"\[([\w-]+)(?:[*^$~]?=('[^'\\]*'|[\w-]+))?]")
_CASELESS = ("type", "rel")  # attributes whose values match in any case
_ADDED_TAGS = names("a blockquote br code del div img ins math ol p pre span strong ul")
_NEAR = 8  # siblings
_GLANCE = 60  # nodes

_ONE_CLASS = lazy_pattern(r"\s*(?:span|a|small|strong|div|p|code)?\.([\w-]+)\s*")
_LONGEST_SHEET = 10_000  # a longer one is a framework's, whose names are known

_Parts = list[tuple[str, str]]  # the name of an attribute, and a part of its value


# Searching


class Classes:
    """A page's tags, class names and other attributes, read once.

    Every selector of a list costs a test of every element, and most find nothing on most pages.
    A name or an attribute that is added later is not known here, nor is a tag outside _ADDED_TAGS.
    """

    def __init__(self, tree: LexborHTMLParser) -> None:
        self._tree = tree
        values: defaultdict[str, list[str | None]] = defaultdict(list)  # by attribute
        nodes, tags = [], {*_ADDED_TAGS, None}
        for node in tree.root.traverse() if tree.root else ():
            tags.add(node.tag)
            if attributes := node.attributes:
                for name in attributes:
                    values[name].append(attributes[name])
                if "class" in attributes:
                    nodes.append(node)
        self._by_name: defaultdict[str, list[str]] = defaultdict(list)  # the values that hold it
        for value in filter(None, set(values["class"])):
            for name in value.split():
                self._by_name[name].append(value)
        self._values, self._nodes = values, nodes  # the nodes with a class
        self._marks = tags.union(map(".".__add__, self._by_name), map("[".__add__, values))
        self._lines = {"class": f" {' '.join(self._by_name)} "}
        self._line = self._lines["class"].encode()
        self._lowered = self._line.lower()  # as bytes, lowering moves nothing

    @cached_property
    def sheets(self) -> list[str]:
        return [sheet.text() for sheet in self.css("style")]

    def having(self, wanted: Iterable[str]) -> list[LexborNode]:
        """The elements with any of these names, in document order."""
        if not (present := self._by_name.keys() & wanted):
            return []
        found = {value for name in present for value in self._by_name[name]}
        return list(compress(self._nodes, map(found.__contains__, self._values["class"])))

    def css(self, selectors: str) -> list[LexborNode]:
        """Like the tree's own, but each node once, and no walk for what the page lacks."""
        possible = self._possible(selectors)
        found = self._tree.css(possible) if possible else []
        return unique(found) if "," in possible else found

    def css_first(self, selectors: str) -> LexborNode | None:
        possible = self._possible(selectors)
        return self._tree.css_first(possible) if possible else None

    def values_of(self, name: str) -> set[str | None]:
        return set(self._values.get(name, ()))

    def _possible(self, selectors: str) -> str:
        """Those of the selectors that may match."""
        possible = []
        for selector, parts in _with_marks(selectors, _marks_in(selectors) & self._marks):
            for name, part in parts:
                if name not in self._lines:
                    self._lines[name] = " ".join(filter(None, self._values[name]))
                if part not in self._lines[name]:
                    break
            else:
                possible.append(selector)
        return ", ".join(possible)

    def containing(self, *parts: str) -> set[str]:
        """The names that hold any of these lower-case strings."""
        found, line, lowered = set(), self._line, self._lowered
        for part in map(str.encode, parts):
            end = 0
            while (at := lowered.find(part, end)) >= 0:
                end = lowered.index(b" ", at)
                found.add(line[lowered.rindex(b" ", 0, at) + 1 : end].decode())
        return found


class _Needs(NamedTuple):
    """What a page must have for a selector to match."""

    selector: str
    marks: frozenset[str]  # tags, classes and attributes, written as `tag`, `.class` and `[name`
    parts: _Parts


@cache
def _needs_of(selectors: str) -> list[_Needs]:
    found = []
    for selector in re.findall(r"(?:[^,(]|\([^)]*\))+", selectors):
        needed = re.sub(r"\([^)]*\)", "", selector)
        pairs = _ATTRIBUTE.findall(needed)
        needed = re.sub(r"\[[^]]*]", "", needed)
        pairs += [("id", name) for name in re.findall(r"#([\w-]+)", needed)]
        marks = re.findall(r"\.[\w-]+|(?<!\S)[a-z][a-z\d-]*+(?!\w)", needed)
        marks += [f"[{name}" for name, _ in pairs]
        parts = [(name, part.strip("'")) for name, part in pairs if part and name not in _CASELESS]
        found.append(_Needs(selector, frozenset(marks), parts))
    return found


@cache
def _marks_in(selectors: str) -> frozenset[str]:
    return frozenset().union(*(needs.marks for needs in _needs_of(selectors)))


@lru_cache(maxsize=2048)  # the pages of a site have much the same marks
def _with_marks(selectors: str, marks: frozenset[str]) -> list[tuple[str, _Parts]]:
    """The selectors that need no other marks, each with the parts of values that it needs too."""
    return [(needs.selector, needs.parts) for needs in _needs_of(selectors) if needs.marks <= marks]


def class_rules(classes: Classes, word: str) -> Iterator[tuple[str, str]]:
    """The class and the declarations of each rule in the page's <style>s that holds `word`."""
    for sheet in classes.sheets:
        if len(sheet) < _LONGEST_SHEET and word in sheet:
            for rule in sheet.split("}"):
                if word in rule and rule.count("{") == 1:
                    selectors, _, declarations = rule.partition("{")
                    for found in filter(None, map(_ONE_CLASS.fullmatch, selectors.split(","))):
                        yield found[1], declarations


class Nesting:
    """Counts a node's ancestors of some kind. No ancestor is looked at twice."""

    def __init__(self, counts: Callable[[LexborNode], bool]) -> None:
        self._counts = counts
        self._known: dict[int, int] = {}

    def of(self, node: LexborNode) -> int:
        path, above = [], node.parent
        while above is not None and above.mem_id not in self._known:
            path.append(above)
            above = above.parent
        count = 0 if above is None else self._known[above.mem_id]
        for ancestor in reversed(path):
            count += self._counts(ancestor)
            self._known[ancestor.mem_id] = count
        return count


def is_code(node: LexborNode) -> bool:
    return node.tag == "code" or node.tag in CODE_BLOCKS


def is_hidden(node: LexborNode) -> bool:
    attributes = node.attributes
    if "hidden" in attributes or attributes.get("aria-hidden") == "true":
        return True
    return bool(HIDING_STYLE.search(attributes.get("style") or ""))


def is_for_screen_readers(node: LexborNode) -> bool:
    return is_spoken_class(attribute(node, "class"))


@lru_cache(maxsize=256)
def is_spoken_class(classes: str) -> bool:
    return any(map(SPOKEN_NAME.fullmatch, classes.split()))


def attribute(node: LexborNode, *names: str) -> str:
    """The first of these attributes that has a value."""
    attributes = node.attributes
    for name in names:
        if value := attributes.get(name):
            return value.strip()
    return ""


def unique(nodes: Iterable[LexborNode]) -> list[LexborNode]:
    """Each node once. A list of selectors finds a node once for each that it matches."""
    return list({node.mem_id: node for node in nodes}.values())


def ancestors(node: LexborNode, most: int) -> Iterator[LexborNode]:
    above = node.parent
    for _ in range(most):
        if above is None or not above.is_element_node:
            return
        yield above
        above = above.parent


def ancestors_of(nodes: list[LexborNode]) -> set[int]:
    """The ids of the nodes and of all that is around them."""
    found: set[int] = set()
    for start in nodes:
        node: LexborNode | None = start
        while node is not None and node.mem_id not in found:
            found.add(node.mem_id)
            node = node.parent
    return found


def siblings(node: LexborNode, forward: bool) -> Iterator[LexborNode]:
    """The nearest few siblings that may show something."""
    other: LexborNode | None = node
    for _ in range(_NEAR):
        if other is None or (other := other.next if forward else other.prev) is None:
            return
        if other.tag not in NEVER_TEXT and not other.is_empty_text_node:
            yield other


def sibling(node: LexborNode, forward: bool) -> LexborNode | None:
    return next(siblings(node, forward), None)


def descendants(
    node: LexborNode, stops: Callable[[LexborNode], bool] | None = None
) -> Iterator[LexborNode]:
    """All nodes within, in order, with text. Scripts and the like, and `stops`, are not entered."""
    stack = [node.iter(include_text=True)]
    while stack:
        for child in stack[-1]:
            yield child
            if child.first_child and child.tag not in NEVER_TEXT and not (stops and stops(child)):
                stack.append(child.iter(include_text=True))
                break
        else:
            stack.pop()


def shown_text(node: LexborNode, most_nodes: int | None = _GLANCE) -> str:
    """The text that a node starts with; with no limit, all of it."""
    if node.tag == TEXT:
        return (node.text_content or "").strip()
    return "".join(n.text_content or "" for n in islice(descendants(node), most_nodes)).strip()


# Editing. Nodes are moved, never copied, so those already found stay valid.


def element(near: LexborNode, tag: str, *children: LexborNode | str, **attrs: str) -> LexborNode:
    """A new element in the tree of `near`, not yet placed."""
    made = near.parser.create_node(tag)
    for name, value in attrs.items():
        made.attrs[name.rstrip("_")] = value
    append(made, *children)
    return made


def append(parent: LexborNode, *children: LexborNode | str) -> None:
    for child in children:
        parent.insert_child(child, move=True)


def children_of(node: LexborNode) -> list[LexborNode]:
    """The node's children, text included."""
    return list(node.iter(include_text=True))


def classes_of(node: LexborNode) -> list[str]:
    return (node.attributes.get("class") or "").split()


def remove(node: LexborNode) -> None:
    node.decompose(recursive=False)


def replace(node: LexborNode, *others: LexborNode | str) -> None:
    if node.parent is not None:
        for other in others:
            node.insert_before(other, move=True)
        remove(node)


def wrap_children(node: LexborNode, tag: str, **attrs: str) -> LexborNode:
    """Put all that `node` holds into a new element. A user's selector still finds `node`."""
    inner = element(node, tag, *children_of(node), **attrs)
    append(node, inner)
    return inner


def retag(node: LexborNode, tag: str) -> LexborNode:
    """Put an element with the same attributes and children in the place of `node`."""
    made = element(node, tag, *children_of(node))
    for name, value in node.attributes.items():
        made.attrs[name] = value or ""
    replace(node, made)
    return made
