"""A schema as its type and a flat list of its fields, with names such as `lines[].price`."""

from collections.abc import Callable, Iterator

from hivecrawl.extraction.openapi.description import Description, Node, mapping, sequence
from hivecrawl.extraction.openapi.prose import Prose, code, item, plain

_FLAGS = {"deprecated": "deprecated", "readOnly": "read-only", "writeOnly": "write-only"}
_FLAGS |= {"nullable": "nullable", "uniqueItems": "unique items"}
_VALUES = {
    "const": "always",
    "default": "default",
    "minimum": "minimum",
    "exclusiveMinimum": "above",
    "maximum": "maximum",
    "exclusiveMaximum": "below",
    "multipleOf": "multiple of",
    "minLength": "minimum length",
    "maxLength": "maximum length",
    "minItems": "minimum items",
    "maxItems": "maximum items",
    "pattern": "pattern",
    "example": "example",
}
_DEEPEST_TYPE = 4
_DEEPEST_FIELD = 50


class Schemas:
    """A schema with a name is only named within another, so cycles end and nothing multiplies."""

    def __init__(
        self, description: Description, prose: Prose, count: Callable[[int], None]
    ) -> None:
        self._description, self._prose, self._count = description, prose, count

    def _parts(self, schema: object, through_names: bool) -> list[Node]:
        parts = self._description.parts(schema, through_names)
        self._count(len(parts))
        return parts

    def type_of(self, schema: object, depth: int = 0) -> str:
        parts = self._parts(schema, through_names=False)
        if names := [code(name) for part in parts if (name := self._description.name_of(part))]:
            return " and ".join(names)
        whole = _merged(parts)
        if depth < _DEEPEST_TYPE and (options := _options(whole)):
            types = dict.fromkeys(self.type_of(option, depth + 1) for option in options)
            if either := " or ".join(filter(None, types)):
                return either
        kinds = sequence(whole.get("type")) or [whole.get("type")]
        kind = " or ".join(filter(None, map(plain, kinds))) or "object" * ("properties" in whole)
        for key, words in (("items", "array of"), ("additionalProperties", "map of")):
            inner = mapping(whole.get(key)) if depth < _DEEPEST_TYPE else None
            if inner and not whole.get("properties") and (of := self.type_of(inner, depth + 1)):
                kind = f"{words} {of}" + " or null" * ("null" in kinds)
        return " ".join(filter(None, [kind, plain(whole.get("format"))]))

    def facts(self, schema: object, *more: str) -> str:
        """Its type and what bounds its values, for the parentheses after a name."""
        whole = _merged(self._parts(schema, through_names=False), self._description.name_of)
        facts = [self.type_of(schema), *more]
        facts += [words for key, words in _FLAGS.items() if whole.get(key) is True]
        for key, words in _VALUES.items():
            is_switch = key.startswith("exclusive") and isinstance(whole.get(key), bool)
            if is_switch:  # before OpenAPI 3.1
                facts.append(f"not the {key.removeprefix('exclusive').lower()}" * whole[key])
            elif key in whole:
                facts.append(f"{words} {code(whole[key])}")
        facts += [f"example {code(each)}" for each in sequence(whole.get("examples"))[:1]]
        holders = [whole, mapping(whole.get("items")), *map(mapping, _options(whole))]
        values = [each for holder in holders for each in sequence(holder.get("enum"))]
        facts += [f"one of {', '.join(map(code, values))}"] if values else []
        return ", ".join(filter(None, dict.fromkeys(facts)))

    def entry(self, name: str, schema: object, text: object, *facts: str) -> str:
        """One item of a list. Without a text, it has the schema's own."""
        whole = _merged(self._parts(schema, through_names=False), self._description.name_of)
        known = self.facts(schema, *facts)
        about = text or whole.get("description") or mapping(whole.get("items")).get("description")
        line = item(f"{name} ({known})" if known else name, self._prose(about))
        self._count(len(line))
        return line

    def fields(self, schema: object, opens_names: bool, path: str = "") -> Iterator[str]:
        """With `opens_names`, the outermost schema has its fields listed even if it has a name."""
        return self._fields(schema, opens_names, path, "", ())

    def _fields(
        self, schema: object, opens_names: bool, path: str, option: str, around: tuple[int, ...]
    ) -> Iterator[str]:
        name_of = self._description.name_of
        found = self._parts(schema, opens_names)
        parts = [p for p in found if id(p) not in around and (opens_names or not name_of(p))]
        if not parts or path.count(".") > _DEEPEST_FIELD:
            return
        around += tuple(map(id, parts))
        listed = (name for part in parts for name in sequence(part.get("required")))
        required = {name for name in listed if isinstance(name, str)}
        properties: Node = {}
        for part in reversed(parts):
            properties |= mapping(part.get("properties"))
        for name, field in properties.items():
            inner = f"{path}.{name}" if path else name
            yield self.entry(code(inner), field, "", "required" * (name in required), option)
            yield from self._fields(field, False, inner, option, around)
        for part in parts:
            if items := mapping(part.get("items")):
                yield from self._fields(items, opens_names, f"{path}[]", option, around)
            if values := mapping(part.get("additionalProperties")):
                yield from self._fields(values, False, f"{path}.*".lstrip("."), option, around)
            options = _options(part)
            has_choice = sum(mapping(each).get("type") != "null" for each in options) > 1
            for number, each in enumerate(options, 1):
                label = f"in option {plain(mapping(each).get('title')) or number}"
                yield from self._fields(each, False, path, label if has_choice else option, around)


def _merged(parts: list[Node], is_apart: Callable[[Node], object] = lambda part: False) -> Node:
    """The first part that says something decides it."""
    whole: Node = {}
    for part in reversed(parts):
        whole |= {} if part is not parts[0] and is_apart(part) else part
    return whole


def _options(schema: Node) -> list[object]:
    return sequence(schema.get("oneOf") or schema.get("anyOf"))
