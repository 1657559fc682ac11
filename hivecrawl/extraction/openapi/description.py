"""A description's data. Any value may be missing, of the wrong type, or a reference."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from hivecrawl.extraction.openapi.loading import scalar_text

Node = dict[str, Any]

_MOST_REFERENCES = 20  # in a row
_MOST_PARTS = 200


def mapping(value: object) -> Node:
    return value if isinstance(value, dict) else {}


def sequence(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def is_description(data: object) -> bool:
    root = mapping(data)
    version = scalar_text(root.get("openapi") or root.get("swagger"))
    has_parts = any(key in root for key in ("paths", "components", "definitions", "webhooks"))
    return version.startswith(("2", "3")) and has_parts


class Description:
    def __init__(self, root: Node) -> None:
        self.root = root
        self.components = mapping(root.get("components"))
        self.schemas = mapping(self.components.get("schemas") or root.get("definitions"))
        self._names = {id(each): name for name, each in self.schemas.items() if mapping(each)}
        self._targets: dict[str, Node | None] = {}

    def target(self, node: Node) -> Node | None:
        """What its `$ref` leads to within the file."""
        reference = node.get("$ref")
        if not isinstance(reference, str) or not reference.startswith("#/"):
            return None
        if reference not in self._targets:
            found: object = self.root
            for step in unquote(reference).split("/")[1:]:
                if isinstance(found, list) and step.isdecimal() and len(step) < 10:
                    found = found[int(step)] if int(step) < len(found) else None
                else:
                    found = mapping(found).get(step.replace("~1", "/").replace("~0", "~"))
            self._targets[reference] = found if isinstance(found, dict) else None
        return self._targets[reference]

    def resolved(self, value: object) -> Node:
        """With its references followed. One that leads nowhere keeps its `$ref`."""
        node = mapping(value)
        for _ in range(_MOST_REFERENCES):
            if (target := self.target(node)) is None:
                break
            beside = {key: each for key, each in node.items() if key != "$ref"}
            node = target | beside if beside else target
        return node

    def name_of(self, schema: Node) -> str:
        """Its name, if it has a section of its own or lies in another file."""
        if "$ref" in schema and self.target(schema) is None:
            return scalar_text(schema["$ref"])
        return self._names.get(id(schema), "")

    def parts(self, schema: object, through_names: bool) -> list[Node]:
        """The schema and all that it takes in by `$ref` and `allOf`, each once."""
        found: dict[int, Node] = {}
        waiting = [mapping(schema)]
        while waiting and len(found) < _MOST_PARTS:
            part = waiting.pop()
            if id(part) not in found:
                found[id(part)] = part
                if through_names or not self.name_of(part):
                    waiting += reversed(list(self._taken_in(part)))
        return list(found.values())

    def _taken_in(self, schema: Node) -> Iterator[Node]:
        if (target := self.target(schema)) is not None:
            yield target
        yield from map(mapping, sequence(schema.get("allOf"))[:_MOST_PARTS])
