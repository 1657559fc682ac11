"""A link's query in the encoding of its page, by the URL Standard."""

import codecs
import re
from functools import cache
from itertools import product
from urllib.parse import quote

_KEPT = "!$%&()*+,/:;=?@[\\]^`{|}"
_C0_AND_SPACE = "".join(map(chr, range(0x21)))
_AS_BROWSERS_DO = "hivecrawl.query"
_SMALLER_IN_PYTHON = ("euc_jp", "gbk", "big5hkscs")  # these lack such characters as ① and €


def with_query_in(encoding: str, href: str) -> str:
    """The path and the fragment are UTF-8 on any page."""
    href = re.sub(r"[\t\n\r]", "", href.strip(_C0_AND_SPACE))
    address, hash_mark, fragment = href.partition("#")
    path, mark, query = address.partition("?")
    return path + mark + quote(query, _KEPT, encoding, _AS_BROWSERS_DO) + hash_mark + fragment


def _unencodable(error: UnicodeError) -> tuple[str | bytes, int]:
    assert isinstance(error, UnicodeEncodeError)
    character = error.object[error.start]
    known = _web_table(error.encoding) if error.encoding in _SMALLER_IN_PYTHON else {}
    return known.get(character, f"%26%23{ord(character)}%3B"), error.start + 1


@cache
def _web_table(encoding: str) -> dict[str, bytes]:
    from w3lib.encoding import to_unicode

    pairs = map(bytes, product(range(0x81, 0xFF), range(0x40, 0xFF)))
    table = {to_unicode(octets, encoding): octets for octets in reversed([b"\x80", *pairs])}
    table.pop("\ufffd", None)
    return table


codecs.register_error(_AS_BROWSERS_DO, _unencodable)
