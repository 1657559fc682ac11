"""What a page's change means for an index of its chunks."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from hivecrawl.core.pages import Record
from hivecrawl.search.chunks import Chunk, chunks_of
from hivecrawl.search.chunks.sizing import Sizing


class ChunkChange(NamedTuple):
    kind: Literal["added", "removed"]  # an added chunk replaces any with its id
    id: str
    page: str
    chunk: Chunk | None = None  # if it is added

    def record(self) -> dict[str, Any]:
        fields = self.chunk._asdict() if self.chunk else {"id": self.id, "page": self.page}
        return {"change": self.kind, **fields}


def chunk_changes(
    earlier: Sequence[Record | None], now: Record | None, sizing: Sizing
) -> Iterator[ChunkChange]:
    """Takes an index from any of the `earlier` versions to `now`. None is no page."""
    *held, wanted = (
        {chunk.id: chunk for chunk in chunks_of([record] if record else [], sizing)}
        for record in (*earlier, now)
    )
    pages = {name: chunk.page for version in held for name, chunk in version.items()}
    for name, page in pages.items():
        if name not in wanted:
            yield ChunkChange("removed", name, page)
    for name, chunk in wanted.items():
        if not all(_is_same(version.get(name), chunk) for version in held):
            yield ChunkChange("added", name, chunk.page, chunk)


def _is_same(old: Chunk | None, new: Chunk) -> bool:
    return old is not None and old._replace(position=new.position) == new
