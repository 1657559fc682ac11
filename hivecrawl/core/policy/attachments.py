"""How attachments are named and typed. Their readers are in extraction/readers.py."""

import re
from typing import NamedTuple

from hivecrawl.core.pages import Format
from hivecrawl.core.urls.parts import split


class Labels(NamedTuple):
    media_types: tuple[str, ...]
    suffixes: tuple[str, ...]


_OOXML = "application/vnd.openxmlformats-officedocument."
ATTACHMENTS: dict[Format, Labels] = {
    "pdf": Labels(("application/pdf", "application/x-pdf"), (".pdf",)),
    "docx": Labels((f"{_OOXML}wordprocessingml.document",), (".docx",)),
    "pptx": Labels((f"{_OOXML}presentationml.presentation",), (".pptx",)),
    "xlsx": Labels((f"{_OOXML}spreadsheetml.sheet",), (".xlsx",)),
    "odt": Labels(("application/vnd.oasis.opendocument.text",), (".odt",)),
    "ods": Labels(("application/vnd.oasis.opendocument.spreadsheet",), (".ods",)),
    "odp": Labels(("application/vnd.oasis.opendocument.presentation",), (".odp",)),
    "doc": Labels(("application/msword", "application/vnd.ms-word"), (".doc",)),
    "xls": Labels(("application/vnd.ms-excel", "application/x-msexcel"), (".xls",)),
    "ppt": Labels(("application/vnd.ms-powerpoint",), (".ppt", ".pps")),
    "rtf": Labels(("application/rtf", "application/x-rtf", "text/rtf"), (".rtf",)),
    "epub": Labels(("application/epub+zip",), (".epub",)),
    "csv": Labels(
        (
            "text/csv",
            "text/x-csv",
            "application/csv",
            "text/comma-separated-values",
            "text/tab-separated-values",
        ),
        (".csv", ".tsv"),
    ),
    "notebook": Labels(("application/x-ipynb+json",), (".ipynb",)),
}

_MEDIA_TYPES = frozenset(media for each in ATTACHMENTS.values() for media in each.media_types)
_SUFFIXES = tuple(suffix for each in ATTACHMENTS.values() for suffix in each.suffixes)
ANY_FILE = re.compile(r"\w+/(?:x-)?(?:octet-stream|(?:force-)?download|binary|unknown)")
# Types of a format's container or forerunner. Windows calls a CSV file an Excel sheet.
_NEAR_TYPES = re.compile(
    r"application/(?:zip|x-zip-compressed|json|msword|vnd\.ms-(?:excel|powerpoint))"
)
_UNNAMED = re.compile(r"/[^/.]*$|\.(?:php|as[hp]x?|jsp|cfm|cgi|do)$")


def is_named_as_attachment(url: str) -> bool:
    return split(url).path.lower().endswith(_SUFFIXES)


def is_attachment(url: str, media: str) -> bool:
    """By its type or, where that says little, by its name."""
    is_vague = media == "text/plain" or "/" not in media or may_hide_attachment(url, media)
    return media in _MEDIA_TYPES or (is_vague and is_named_as_attachment(url))


def may_hide_attachment(url: str, media: str) -> bool:
    """Whether the first bytes must tell, as for /download?id=7. They need not for /setup.exe."""
    if ANY_FILE.fullmatch(media):
        return is_named_as_attachment(url) or bool(_UNNAMED.search(split(url).path.lower()))
    return bool(_NEAR_TYPES.fullmatch(media)) and is_named_as_attachment(url)
