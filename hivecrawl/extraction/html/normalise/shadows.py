"""Declarative shadow DOM: a template is shown in its host, with the host's children in slots."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.extraction.html.normalise.edits import append, children_of, remove
from hivecrawl.extraction.html.normalise.finding import attribute, unique

_ROOTS = "template[shadowrootmode], template[shadowroot]"


def attach_shadow_roots(tree: LexborHTMLParser) -> None:
    waiting = unique(tree.css(_ROOTS))
    hosts: set[int] = set()
    for template in waiting:  # it grows, since a root may hold further hosts
        host = template.parent
        if host is None or not host.is_element_node or host.mem_id in hosts:
            continue
        hosts.add(host.mem_id)
        shadow = template.template_fragments()[0]
        waiting += unique(shadow.css(_ROOTS))
        remove(template)
        _fill_slots(host, shadow.css("slot"))
        append(host, *children_of(shadow))


def _fill_slots(host: LexborNode, slots: list[LexborNode]) -> None:
    assigned: dict[str, list[LexborNode]] = {}
    for child in children_of(host):
        name = attribute(child, "slot") if child.is_element_node else ""
        assigned.setdefault(name, []).append(child)
        remove(child)
    for slot in slots:
        children = assigned.pop(attribute(slot, "name"), [])
        if any(not (child.is_empty_text_node or child.is_comment_node) for child in children):
            for default in children_of(slot):
                remove(default)
            append(slot, *children)
