"""Small changes to a tree. Nodes are moved, never copied, so those already found stay valid."""

from selectolax.lexbor import LexborNode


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
    """Text included."""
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
