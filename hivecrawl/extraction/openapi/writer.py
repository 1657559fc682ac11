"""Write a description as a Page: a section for each operation, then one for each schema."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress

from hivecrawl.core import limits
from hivecrawl.core.errors import UnreadableError
from hivecrawl.core.pages import Page
from hivecrawl.core.text import heading, one_line
from hivecrawl.extraction.office.writing import as_title
from hivecrawl.extraction.openapi.description import Description, Node, mapping, sequence
from hivecrawl.extraction.openapi.loading import scalar_text
from hivecrawl.extraction.openapi.prose import Prose, code, example, item, plain
from hivecrawl.extraction.openapi.schemas import Schemas

MOST_BYTES = 32 * limits.MIB  # of Markdown
_BYTES_A_BYTE = 20  # of the file; references can multiply a small one without end
_LEAST_BYTES = 2 * limits.MIB
_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
_EXAMPLE = ("example", "value")
_NO_SCHEMA: Node = {}


class _TooLongError(Exception):
    pass


def page_of(root: Node, url: str, content_type: str | None, size: int) -> Page:
    """If it gets too long, operations only name their schemas, which keep their own sections."""
    most = min(max(_BYTES_A_BYTE * size, _LEAST_BYTES), MOST_BYTES)
    for opens_names in (True, False):
        page = Page(url, "openapi", content_type)
        with suppress(_TooLongError, RecursionError):
            _Writer(Description(root), page, opens_names, most).write()
            return page
    limit = f"the limit of {most // limits.MIB} MiB for a file of its size"
    raise UnreadableError(f"with its references followed, it is over {limit}")


class _Writer:
    def __init__(self, description: Description, page: Page, opens_names: bool, most: int) -> None:
        self._description, self._root, self._page = description, description.root, page
        self._resolved, self._opens_names, self._most = description.resolved, opens_names, most
        self._work = 0
        self._prose = Prose(page)
        self._schemas = Schemas(description, self._prose, self._count)
        self._anchors: list[list[str]] = []
        self._uses: Counter[str] = Counter()

    def _count(self, amount: int) -> None:
        """One list could grow without end, so its steps and items are counted as they come."""
        self._work += amount
        if self._work > self._most:
            raise _TooLongError

    def write(self) -> None:
        page, blocks, length = self._page, [], 0
        page.title = as_title(scalar_text(mapping(self._root.get("info")).get("title"))) or "API"
        for block in filter(None, self._document()):
            if (length := length + len(block)) > self._most:
                raise _TooLongError
            blocks.append(block)
        page.markdown = "\n\n".join(blocks)
        page.links = list(dict.fromkeys(page.links))
        page.metadata = {"anchors": self._anchors}

    def _item(self, head: str, text: str = "") -> str:
        self._count(len(head) + len(text))
        return item(head, text)

    def _anchor(self, text: str, wanted: str) -> None:
        name = re.sub(r"[^\w./-]+", "-", wanted).strip("-")
        self._uses[name] += 1
        uses = self._uses[name]
        self._anchors.append([one_line(text), name if uses == 1 else f"{name}~{uses}"])

    # The whole

    def _document(self) -> Iterator[str]:
        root, info = self._root, mapping(self._root.get("info"))
        yield heading(1, self._page.title)
        yield f"Version {version}" if (version := plain(info.get("version"))) else ""
        yield self._prose(info.get("summary"))
        yield from _listed("Servers:", self._servers(root))
        yield self._prose(info.get("description"), under=1)
        yield self._more(root)
        yield from _listed("## Authentication", self._security_schemes())
        yield from _listed("## Tags", self._tags())
        for path, operations in mapping(root.get("paths")).items():
            if not path.startswith("x-"):
                yield from self._path(path, operations, 2, "")
        for name, operations in mapping(root.get("webhooks") or root.get("x-webhooks")).items():
            yield from self._path(name, operations, 2, "A webhook: the API sends this request.")
        yield "## Schemas" if self._description.schemas else ""
        for name, schema in self._description.schemas.items():
            yield from self._named_schema(name, mapping(schema))

    def _more(self, owner: Node) -> str:
        docs = mapping(owner.get("externalDocs"))
        url, label = one_line(scalar_text(docs.get("url"))), plain(docs.get("description"))
        label = label.replace("]", "\\]") or "More"
        return self._prose(f"[{label}](<{re.sub('[<>]', '', url)}>)") if url else ""

    def _servers(self, owner: Node) -> Iterator[str]:
        for server in map(mapping, sequence(owner.get("servers"))):
            variables = mapping(server.get("variables")).items()
            defaults = [
                f"{code(name)} is {code(mapping(v).get('default'))}" for name, v in variables
            ]
            head = code(server.get("url")) + f" (by default {', '.join(defaults)})" * bool(defaults)
            yield self._item(head, self._prose(server.get("description")))
        host, base = (scalar_text(owner.get(key)) for key in ("host", "basePath"))
        schemes = [f"{scalar_text(each)}://" for each in sequence(owner.get("schemes")) if host]
        for scheme in schemes or [""] * bool(host or base):
            yield self._item(code(scheme + host + base))

    def _security_schemes(self) -> Iterator[str]:
        schemes = self._description.components.get("securitySchemes")
        for name, value in mapping(schemes or self._root.get("securityDefinitions")).items():
            scheme = self._resolved(value)
            facts = [plain(scheme.get(key)) for key in ("type", "scheme", "bearerFormat")]
            if "name" in scheme:
                facts.append(f"{code(scheme['name'])} in {plain(scheme.get('in'))}")
            scopes: Node = {}
            for flow in [scheme, *map(mapping, mapping(scheme.get("flows")).values())]:
                facts += [f"{plain(key)} {code(flow[key])}" for key in flow if key.endswith("Url")]
                scopes |= mapping(flow.get("scopes"))
            head = f"{code(name)} ({', '.join(filter(None, dict.fromkeys(facts)))})"
            yield self._item(head, self._prose(scheme.get("description")))
            for scope, text in scopes.items():
                yield self._item(f"Scope {code(scope)}", self._prose(text))

    def _tags(self) -> Iterator[str]:
        for tag in map(mapping, sequence(self._root.get("tags"))):
            if text := "\n\n".join(
                filter(None, [self._prose(tag.get("description")), self._more(tag)])
            ):
                yield self._item(code(tag.get("name")), text)

    def _named_schema(self, name: str, schema: Node) -> Iterator[str]:
        self._anchor(name, f"schema-{name}")
        yield f"### {code(name)}"
        yield self._prose(schema.get("description"))
        unnamed = {key: value for key, value in schema.items() if key != "example"}
        yield f"Type: {facts}" if (facts := self._schemas.facts(unnamed)) else ""
        yield "\n".join(self._schemas.fields(unnamed, opens_names=False))
        yield from self._examples({"example": schema["example"]} if "example" in schema else {}, "")

    # An operation

    def _path(self, path: str, value: object, level: int, note: str) -> Iterator[str]:
        shared = self._resolved(value)
        self._count(len(shared))
        if "$ref" in shared:
            yield from (f"{'#' * level} {code(path)}", _elsewhere(shared))
        for method in filter(_METHODS.__contains__, shared):
            operation, name = self._resolved(shared[method]), f"{method.upper()} {path}"
            slug = re.sub(r"\W+", "-", name.lower())
            self._anchor(name, scalar_text(operation.get("operationId")) or slug)
            yield from (f"{'#' * level} {code(name)}", note, _elsewhere(operation))
            yield from self._operation(operation, shared)
            for callback in mapping(operation.get("callbacks")).values() if level == 2 else ():
                for url, calls in self._resolved(callback).items():
                    yield from self._path(url, calls, 3, "A callback: the API sends this request.")

    def _operation(self, operation: Node, shared: Node) -> Iterator[str]:
        texts = (
            each.get(key) for each in (operation, shared) for key in ("summary", "description")
        )
        yield from dict.fromkeys(map(self._prose, texts))
        yield "**Deprecated.**" if operation.get("deprecated") is True else ""
        yield self._more(operation)
        yield self._facts(operation)
        yield from _listed(
            "Servers:", self._servers(operation if "servers" in operation else shared)
        )
        given = [*sequence(shared.get("parameters")), *sequence(operation.get("parameters"))]
        self._count(len(given))
        parameters = {
            tuple(scalar_text(each.get(key)) for key in ("in", "name", "$ref")): each
            for each in map(self._resolved, given)
        }.values()
        outside = (each for each in parameters if each.get("in") != "body")
        yield from _listed("**Parameters**", (x for each in outside for x in self._parameter(each)))
        bodies = [each for each in parameters if each.get("in") == "body"]
        for body in filter(None, [self._resolved(operation.get("requestBody")), *bodies]):
            yield "**Request body**" + " (required)" * (body.get("required") is True)
            yield from self._message(body, self._media(operation, "consumes"), self._opens_names)
        for status, value in mapping(operation.get("responses")).items():
            if not status.startswith("x-"):
                yield f"**Response {code(status)}**"
                opens_names = self._opens_names and status.startswith("2")
                media = self._media(operation, "produces")
                yield from self._message(self._resolved(value), media, opens_names)
        for sample in sequence(operation.get("x-codeSamples") or operation.get("x-code-samples")):
            if source := scalar_text(mapping(sample).get("source")):
                yield from (f"Example in {plain(sample.get('lang')) or 'code'}:", example(source))

    def _facts(self, operation: Node) -> str:
        ways = []
        for way in map(mapping, sequence(operation.get("security", self._root.get("security")))):
            scoped = (
                " ".join(map(code, [name, *sequence(scopes)])) for name, scopes in way.items()
            )
            ways.append(" and ".join(scoped) or "none")
        facts = {
            "Operation": code(operation["operationId"]) if "operationId" in operation else "",
            "Tags": ", ".join(map(plain, sequence(operation.get("tags")))),
            "Authentication": " or ".join(ways),
        }
        return " ".join(f"{label}: {text}." for label, text in facts.items() if text)

    def _media(self, operation: Node, key: str) -> list[str]:
        """Swagger 2 names the media types apart from the bodies."""
        return list(map(scalar_text, sequence(operation.get(key) or self._root.get(key))))

    def _parameter(self, parameter: Node, place: str = "") -> Iterator[str]:
        if "$ref" in parameter:
            yield self._item(_elsewhere(parameter))
            return
        content = next(iter(mapping(parameter.get("content")).values()), None)
        schema = parameter.get("schema") or mapping(content).get("schema") or parameter
        place, name = place or plain(parameter.get("in")), scalar_text(parameter.get("name"))
        facts = [f"in {place}" * bool(place)]
        facts += [flag for flag in ("required", "deprecated") if parameter.get(flag) is True]
        examples = [self._resolved(each) for each in mapping(parameter.get("examples")).values()]
        values = [each[key] for each in (parameter, *examples) for key in _EXAMPLE if key in each]
        facts += [f"example {code(value)}" for value in values]
        yield self._schemas.entry(code(name), schema, parameter.get("description"), *facts)
        yield from self._schemas.fields(schema, self._opens_names, name)

    def _message(self, message: Node, media_types: list[str], opens_names: bool) -> Iterator[str]:
        """A request's body or a response. Media types with the same schema are written once."""
        yield from (self._prose(message.get("description")), _elsewhere(message))
        headers = (
            self._resolved(v) | {"name": k} for k, v in mapping(message.get("headers")).items()
        )
        yield from _listed(
            "Headers:", (x for each in headers for x in self._parameter(each, "header"))
        )
        content = {media: self._resolved(v) for media, v in mapping(message.get("content")).items()}
        if "schema" in message:
            content = {media: {"schema": message["schema"]} for media in media_types or [""]}
        groups: dict[int, list[str]] = {}
        for media, form in content.items():
            groups.setdefault(id(self._resolved(form.get("schema") or _NO_SCHEMA)), []).append(
                media
            )
        for group in groups.values():
            schema = content[group[0]].get("schema")
            parts = [
                ", ".join(code(media) for media in group if media),
                self._schemas.facts(schema),
            ]
            yield "Content: " + " as ".join(filter(None, reversed(parts)))
            yield self._prose(mapping(schema).get("description"))
            yield "\n".join(self._schemas.fields(schema, opens_names))
            for media in group:
                yield from self._examples(content[media], media)
        for media, value in mapping(message.get("examples")).items():  # as Swagger 2 has them
            yield from self._examples({"example": value}, media)

    def _examples(self, owner: Node, media: str) -> Iterator[str]:
        if "example" in owner:
            yield from ("Example:", example(owner["example"], media))
        for name, value in mapping(owner.get("examples")).items():
            found = self._resolved(value)
            yield f"Example ({plain(found.get('summary')) or plain(name)}):"
            yield from (self._prose(found.get("description")), _elsewhere(found))
            yield example(found["value"], media) if "value" in found else ""
            yield code(found["externalValue"]) if "externalValue" in found else ""


def _listed(label: str, items: Iterable[str]) -> Iterator[str]:
    if lines := "\n".join(items):
        yield from (label, lines)


def _elsewhere(node: Node) -> str:
    return f"Described in {code(node['$ref'])}, which was not read." if "$ref" in node else ""
