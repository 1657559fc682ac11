"""One HTML page that explains a crawl, and needs nothing but itself."""

import gzip
import hashlib
import html
import json
from base64 import b64encode
from importlib.resources import files
from string import Template
from typing import BinaryIO

from sqlalchemy import Connection

from hivecrawl.exports.report.data import parts_of

_SCRIPTS = (
    *("crawl.js", "elements.js", "address.js", "markdown.js", "search.js"),
    *("overview.js", "rows.js", "pane.js", "scrolling.js", "browser.js", "start.js"),
)


def write_report(connection: Connection, name: str, out: BinaryIO, flags: str = "") -> None:
    """`flags` name the project in the commands that the report suggests."""
    style, script = _asset("style.css"), "\n".join(map(_asset, _SCRIPTS))
    parser = _asset("markdown-it.min.js")
    policy = (
        f"default-src 'none'; script-src {_hash(parser)} {_hash(script)}; style-src {_hash(style)};"
        " base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    page = Template(_asset("page.html"))
    top = page.substitute(name=html.escape(name), policy=policy, style=style)
    out.write(top.encode(errors="replace"))
    # As Base64, nothing that was crawled can be taken for markup.
    for kind, data in parts_of(connection, flags):
        text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
        packed = b64encode(gzip.compress(text.encode(errors="replace"), 6, mtime=0))
        out.write(b'<script type="text/plain" class="%b">%b</script>\n' % (kind.encode(), packed))
    out.write(f"<script>{parser}</script>\n<script>{script}</script>\n</body>\n</html>\n".encode())


def _asset(name: str) -> str:
    return files(__name__).joinpath(name).read_text("utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
