"""A project's documents as a folder of Markdown files with front matter."""

import sys
from pathlib import Path

import yaml
from sqlalchemy import Connection

from hivecrawl.core.pages import Record
from hivecrawl.exports.names import Names, precedence, wanted_path
from hivecrawl.store import documents

_REPLACED = (".html", ".htm", ".xhtml", ".txt", ".markdown")
_LONG_FIELDS = ("markdown", "links", "anchors", "page_offsets")


class _OneLineDumper(yaml.SafeDumper):
    """With each value on one line, no crawled text can pass for the end of the front matter."""

    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        is_plain = value.isprintable() and "---" not in value
        return super().represent_scalar(tag, value, style if is_plain else '"')


def write_markdown(connection: Connection, folder: Path) -> int:
    urls = (record["url"] for record in documents.current(connection))
    wanted = {url: wanted_path(url, ".md", _REPLACED) for url in urls}
    names = Names()
    # In an order of their own, so that names do not depend on the order of the crawl.
    in_order = sorted(wanted, key=lambda url: precedence(url, wanted[url]))
    paths = {url: names.claim(wanted[url], url) for url in in_order}
    for record in documents.current(connection):
        path = folder / paths[record["url"]]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(markdown_file(record).encode(errors="replace"))
    return len(paths)


def markdown_file(record: Record) -> str:
    fields = _short_fields(record)
    if "metadata" in fields:
        fields["metadata"] = _short_fields(fields["metadata"])
    front_matter = yaml.dump(
        fields, Dumper=_OneLineDumper, sort_keys=False, allow_unicode=True, width=sys.maxsize
    )
    text = record["markdown"].rstrip("\n")
    return f"---\n{front_matter}---\n\n{text}\n"


def _short_fields(fields: Record) -> Record:
    return {name: value for name, value in fields.items() if name not in _LONG_FIELDS}
