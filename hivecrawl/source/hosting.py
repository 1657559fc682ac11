"""What a host expects of a source, and the schema that it serves for all of them."""

from collections.abc import AsyncIterator, Mapping
from typing import Any, NamedTuple, Protocol

from hivecrawl.core.errors import HivecrawlError
from hivecrawl.core.pages import Document
from hivecrawl.core.registry import Registry

Schema = dict[str, Any]  # JSON Schema


class ParameterClashError(HivecrawlError):
    """Two parties define a parameter of the same name."""


class Health(NamedTuple):
    is_ok: bool
    detail: str


class Ingestion(Protocol):
    expected: int | None  # at most this many documents will come

    def __aiter__(self) -> AsyncIterator[Document]: ...

    def summary(self) -> str: ...

    async def aclose(self) -> None: ...


class Source(Protocol):
    def health(self) -> Health: ...

    def parameters(self) -> dict[str, Schema]: ...

    def ingest(self, url: str, parameters: Mapping[str, Any]) -> Ingestion: ...


def served_schema(own: Mapping[str, Schema], sources: Registry[Source]) -> Schema:
    """A host's own parameters with those of each source. One that is missing here never arrives."""
    properties, definers = dict(own), dict.fromkeys(own, "the host")
    for key, source, _ in sources.entries():
        for name, schema in source.parameters().items():
            if name in properties:
                raise ParameterClashError(
                    f"{key} redefines {name}, a parameter of {definers[name]}"
                )
            properties[name], definers[name] = schema, key
    return {"type": "object", "properties": properties, "additionalProperties": False}
