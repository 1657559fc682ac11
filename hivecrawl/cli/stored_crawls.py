"""What the commands that only read a stored crawl share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from sqlalchemy import Connection

Size = Annotated[
    int | None,
    typer.Option(
        metavar="N",
        help="The most characters in a chunk's markdown, or tokens in its text.",
        show_default="2000 characters, or 256 tokens",
    ),
]
TokenizerName = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="Count tokens: a model on the Hugging Face hub, or a tokenizer.json."
    ),
]
MinSize = Annotated[
    int, typer.Option(metavar="N", help="Merge a smaller section with its neighbour.")
]


@contextmanager
def stored_crawl(project: str, database: str | None) -> Iterator["Connection"]:
    """One consistent view, even while a crawl writes."""
    from hivecrawl.store.opening import StoredCrawl

    with StoredCrawl(project, database).snapshot() as connection:
        yield connection
