"""One page, in the calling process, with no network."""

from os import PathLike
from typing import Literal

from hivecrawl.core.errors import UnreadableError
from hivecrawl.core.pages import Document, ExtractOptions, Page
from hivecrawl.core.urls.parts import clean, resolve
from hivecrawl.extraction.readers import read_page, reader_for
from hivecrawl.profiles.chain import make_document
from hivecrawl.profiles.rules import provided_rules


def extract(
    body: bytes,
    url: str = "about:blank",
    content_type: str | None = None,
    *,
    extractor: Literal["hivecrawl", "trafilatura"] = "hivecrawl",
    content_selector: str | None = None,
    drop_selector: str | None = None,
    ocr: str = "off",
    ocr_data: str | PathLike[str] | None = None,
) -> Document:
    """The document that a crawl would make of this response.

    A page with no content gives an empty `markdown`, and `reason` says why.
    """
    if not isinstance(body, bytes):
        raise TypeError(f"body must be bytes, not {type(body).__name__}")
    address = resolve("about:blank", url)
    if address is None:
        raise ValueError(f"url must be absolute, such as https://example.org/page, not {url!r}")
    # Another package's rule may read any link of the page.
    extract_options = ExtractOptions(
        extractor, content_selector, drop_selector, only_cited=not provided_rules()
    )
    if ocr != "off":
        from hivecrawl.core.options.model import make_options  # slow to import

        checked = make_options({"ocr": ocr, "ocr_data": ocr_data}).extract_options
        extract_options = extract_options._replace(ocr=checked.ocr, ocr_data=checked.ocr_data)
    try:
        page = read_page(body, clean(address), content_type, extract_options)
    except UnreadableError as error:
        reader = reader_for(clean(address), content_type, body)
        page = Page(
            clean(address), reader.format if reader else "html", content_type, reason=str(error)
        )
    page.body = body
    return make_document(page)
