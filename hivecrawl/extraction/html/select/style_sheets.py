"""Find the elements that the page's own <style>s hide. No other sheet is fetched.

Only plain rules are trusted to hide: tags, classes and ids, outside any media query. Any rule at
all may show an element again.
"""

import re
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from hivecrawl.extraction.html.dom import Classes, ancestors, attribute, classes_of, sibling
from hivecrawl.extraction.html.patterns import lazy_pattern
from hivecrawl.extraction.html.tags import SHOWN

_Marks = frozenset[str]  # of an element or a part of a selector: `tag`, `.class` and `#id`

_COMMENT = lazy_pattern(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_DISPLAY = lazy_pattern(r"display(?<![\w.#-]display)\s*+:([^;{}]{1,80}+)(?=[;}])")
_ARGUMENTS = lazy_pattern(r"\((?:[^()]|\([^()]*+\))*+\)|(?<!\\)\[[^]]*+]")
_PSEUDO_ELEMENT = lazy_pattern(r"::|(?<!\\):(?:before|after)\b")
_PSEUDO_CLASS = lazy_pattern(r"(?<!\\):[\w-]++")
_PLAIN = lazy_pattern(r"[\w\s.#>-]++")
_MARK = lazy_pattern(r"[.#]?(?:[\w-]|\\.)++")
_FOR_SOME_SCREENS = lazy_pattern(r"(?<![a-z])(?:sm|md|lg|xl|mobile|tablet|desktop)(?![a-z])")
_HANDLERS = ("onclick", "href", "data-target", "data-bs-target")
_LONGEST_SHEETS = 300_000  # characters
_MOST_RULES = 300  # for one element
_MOST_NODES = 300
_HIGHEST = 30  # ancestors


class Hidden(NamedTuple):
    node: LexborNode
    has_states: bool  # whether the page has a way to show it


class _Rule(NamedTuple):
    """One selector, with the `display` that it sets."""

    subject: _Marks
    above: tuple[tuple[_Marks, bool], ...]  # from the inside out, and whether it must be the parent
    hides: bool
    is_plain: bool  # it always applies, and all of it is understood
    weight: tuple[int, ...]  # in the cascade, where the later of two equal rules wins


def hidden_by_sheets(classes: Classes) -> list[Hidden]:
    """The elements with text that the sheets hide, on any screen and in the state served."""
    sheets = classes.sheets
    if not any("none" in sheet for sheet in sheets) or sum(map(len, sheets)) > _LONGEST_SHEETS:
        return []
    cascade = _Cascade(classes.css("style"))
    hidden: dict[int, tuple[LexborNode, _Rule, bool]] = {}
    overridden: set[_Rule] = set()
    for node in _having(classes, cascade.hiding_names)[:_MOST_NODES]:
        applying, others = cascade.rules_for(node)
        if not (hiders := [rule for rule in applying if rule.hides]):
            continue
        winner = max(reversed(applying), key=lambda rule: (not rule.is_plain, rule.weight))
        if not winner.hides or SHOWN in node.attributes or "display" in attribute(node, "style"):
            overridden.update(hiders)
        elif not _FOR_SOME_SCREENS.search(attribute(node, "class")) and node.text().strip():
            waits = any(not rule.hides and _names(rule.subject) for rule in others)
            hidden[node.mem_id] = node, winner, waits

    def takes_turns(node: LexborNode, rule: _Rule) -> bool:
        near = filter(None, (sibling(node, forward=False), sibling(node, forward=True)))
        rules_near = [hidden[other.mem_id][1] for other in near if other.mem_id in hidden]
        return rule in overridden or rule in rules_near

    scripts = _scripts(classes) if hidden else ""
    return [
        Hidden(node, waits or takes_turns(node, rule) or _is_named_in(scripts, node, rule))
        for node, rule, waits in hidden.values()
    ]


class _Cascade:
    """A page's rules, by the classes and ids of their subjects."""

    def __init__(self, styles: list[LexborNode]) -> None:
        self._rules = [
            r for style in styles for r in _rules_of(style.text(), _always_applies(style))
        ]
        self._places: defaultdict[str, list[int]] = defaultdict(list)
        self.hiding_names: set[str] = set()
        for place, rule in enumerate(self._rules):
            names = _names(rule.subject)
            for name in names or [""]:
                self._places[name].append(place)
            if rule.hides:
                self.hiding_names.update(names)

    def rules_for(self, node: LexborNode) -> tuple[list[_Rule], list[_Rule]]:
        """Those that apply to it, in order, and those that only might with other classes."""
        path = [_marks(one) for one in (node, *ancestors(node, _HIGHEST))]
        groups = [self._places[name] for name in ("", *_names(path[0]))]
        applying: list[_Rule] = []
        others: list[_Rule] = []
        for place in sorted(set().union(*groups)) if sum(map(len, groups)) <= _MOST_RULES else ():
            rule = self._rules[place]
            (applying if _matches(rule, path) else others).append(rule)
        return applying, others


def _having(classes: Classes, names: set[str]) -> list[LexborNode]:
    nodes = classes.having(name[1:] for name in names if name[0] == ".")
    if ids := {name[1:] for name in names if name[0] == "#"} & classes.values_of("id"):
        nodes += (node for node in classes.css("[id]") if node.id in ids)
    return nodes


def _always_applies(style: LexborNode) -> bool:
    attributes = style.attributes
    if "scoped" in attributes or any(node.tag == "noscript" for node in ancestors(style, 3)):
        return False
    is_css = (attributes.get("type") or "text/css").lower() == "text/css"
    return is_css and (attributes.get("media") or "all").lower() in ("all", "screen")


@lru_cache(maxsize=32)  # a site has the same sheets on every page
def _rules_of(sheet: str, always_applies: bool) -> list[_Rule]:
    sheet = _COMMENT.sub(" ", sheet)
    is_sound = always_applies and sheet.count("{") == sheet.count("}")
    rules = []
    for selectors, depth, value in _displays(sheet):
        hides, is_important = value.split("!")[0].strip() == "none", "important" in value
        for selector in _ARGUMENTS.sub(":any", selectors).split(","):
            is_plain = is_sound and depth == 1 and bool(_PLAIN.fullmatch(selector))
            if (is_plain or not hides) and not _PSEUDO_ELEMENT.search(selector):
                rules.append(_rule(selector, hides, is_plain, is_important))
    return rules


def _displays(sheet: str) -> list[tuple[str, int, str]]:
    """For each rule that sets `display`: its selectors, how many braces are open, and the value."""
    found: list[tuple[str, int, str]] = []
    depth = done = 0
    for declaration in _DISPLAY.finditer(sheet):
        passed, done = sheet[done : declaration.start()], declaration.end()
        depth += passed.count("{") - passed.count("}")
        before, brace, declarations = passed.rpartition("{")
        selectors = before[max(map(before.rfind, "{};")) + 1 :]
        if "}" in declarations or "&" in selectors or "@" in selectors:
            selectors = "*"  # of nested rules, which are not worked out
        elif not brace and found:
            selectors = found.pop()[0]  # the same rule, where the last value counts
        found.append((selectors, depth, declaration[1]))
    return found


def _rule(selector: str, hides: bool, is_plain: bool, is_important: bool) -> _Rule:
    """What is not understood, such as a state or a sibling, is taken to match."""
    selector = _PSEUDO_CLASS.sub("*", selector).rpartition("+")[2].rpartition("~")[2]
    steps: list[tuple[_Marks, bool]] = []
    is_parent = False
    for part in reversed(selector.replace(">", " > ").split()):
        if part != ">":
            marks = frozenset(mark.replace("\\", "") for mark in _MARK.findall(part))
            steps.append((marks, is_parent and is_plain))
        is_parent = part == ">"
    signs = [mark[:1] for marks, _ in steps for mark in marks]
    weight = (is_important, signs.count("#"), signs.count("."), len(signs))
    return _Rule(steps[0][0] if steps else frozenset(), tuple(steps[1:]), hides, is_plain, weight)


def _matches(rule: _Rule, path: list[_Marks]) -> bool:
    """Whether it applies to the first element of the path, which goes on with its ancestors."""
    if not rule.subject <= path[0]:
        return False
    at = 0
    for marks, is_parent in rule.above:
        places = range(at + 1, min(at + 2, len(path)) if is_parent else len(path))
        if not (at := next((place for place in places if marks <= path[place]), 0)):
            return False
    # A name on <html> or <body>, such as "no-js" or "loading", is a state that a script ends.
    return not rule.hides or path[at].isdisjoint(("html", "body"))


def _marks(node: LexborNode) -> _Marks:
    own_id = [f"#{node.id}"] if node.id else []
    return frozenset([node.tag or "", *own_id, *(f".{name}" for name in classes_of(node))])


def _names(marks: _Marks) -> list[str]:
    return [mark for mark in marks if mark.startswith((".", "#"))]


def _scripts(classes: Classes) -> str:
    """The page's scripts, and the attributes by which a control may name its box."""
    values = (value for name in _HANDLERS for value in classes.values_of(name) if value)
    pointers = (value.rpartition("#")[2] for value in values if "#" in value or "(" in value)
    scripts = (node.text() for node in classes.css("script:not([type*=json])"))
    return " ".join([*pointers, *scripts])


def _is_named_in(scripts: str, node: LexborNode, rule: _Rule) -> bool:
    marks = _marks(node).union(*(marks for marks, _ in rule.above))
    return any(name[1:] in scripts for name in _names(marks))
