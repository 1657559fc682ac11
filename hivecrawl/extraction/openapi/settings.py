"""What a viewer's settings say of its description. Scripts are searched, and never run."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

from hivecrawl.core.pages import Hop, Link, Page
from hivecrawl.core.urls.parts import is_web, resolve, split, without_credentials
from hivecrawl.extraction.openapi import labels
from hivecrawl.extraction.openapi.description import Node, is_description, mapping
from hivecrawl.extraction.openapi.loading import loaded

CALL = re.compile(
    r"Swagger(?:UIBundle|UI|Ui)\s*\(|Redoc\.init\(|__redoc_\w+ =|createApiReference\("
)

_COMMENT = re.compile(r"^[ \t]*+(?://.*|/\*(?s:.*?)(?:\*/|\Z))", re.MULTILINE)
# A whole address, or one on the page's own origin, and no piece of a longer one.
_TEXT = (
    r"""(?:(?:window\.)?location\.origin\s*\+\s*)?["'`](?:\$\{(?:window\.)?location\.origin\})?"""
    r"""(?P<url>(?:[^"'`$\n]|\$(?!\{)){1,2000}+)["'`](?!\s*\+)"""
)
_VALUE = rf"\s*(?:{_TEXT}|(?P<name>[\w$]++)\s*[,}})])"
_URL = re.compile(rf"""(?<![\w.])["']?(?:url|specUrl)["']?\s*:{_VALUE}""")
_SETTINGS_URL = re.compile(rf"""\bconfigUrl["']?\s*:{_VALUE}""")
_REDOC_URL = re.compile(rf"Redoc\.init\({_VALUE}")
_SEVERAL = re.compile(r"""\b(?:urls|sources)["']?\s*:\s*\[([^\]]{1,100000}+)""")
_HOLDER = re.compile(
    r"""(?:\b(?:swaggerDoc|__redoc_definition|spec|content|data)["']?\s*[:=]|Redoc\.init\()\s*(?=[{"])"""
)
_MOST_HOLDERS = 10
_MOST_ADDRESSES = 200
_SAMPLE_HOST = "petstore.swagger.io"  # which Swagger UI shows until it is told otherwise


def embedded(script: str) -> Node | None:
    """The description itself, if the script holds it as JSON or in a string."""
    for holder in islice(_HOLDER.finditer(script), _MOST_HOLDERS):
        with suppress(ValueError, RecursionError):
            value, _ = json.JSONDecoder(strict=False).raw_decode(script, holder.end())
            value = loaded(value) if isinstance(value, str) else value
            if is_description(value):
                return mapping(value)
    return None


def addresses(script: str) -> list[str]:
    """As they are written. Where a viewer has several settings, the one that it obeys."""
    script = _COMMENT.sub("", script)
    call, several = CALL.search(script), _SEVERAL.search(script)
    choices = (
        [_SETTINGS_URL.search(script)],
        list(islice(_URL.finditer(several[1]), _MOST_ADDRESSES)) if several else [],
        [_REDOC_URL.search(script)],
        [_URL.search(script, call.end() if call else 0) or _URL.search(script)],
    )
    found = (
        [url for each in choice if each and (url := _value(each, script))] for choice in choices
    )
    return next(filter(None, found), [])


def _value(found: re.Match[str], script: str) -> str:
    if name := found["name"]:
        assigned = re.search(rf"(?<![\w$.]){re.escape(name)}\s*=\s*{_TEXT}", script)
        text = assigned["url"] if assigned else ""
    else:
        text = found["url"]
    return re.sub(r"\\u(00[2-7][0-9a-fA-F])|\\(/)", lambda m: m[2] or chr(int(m[1], 16)), text)


def leading_to(page: Page, base: str, hrefs: Iterable[str]) -> Page:
    """The page with the descriptions as its frames. With no text of its own, it only lists them.

    With nothing else at all it redirects, so that a single fetch gives the description too.
    """
    urls = [without_credentials(url) for href in hrefs if (url := resolve(base, href))]
    urls = [url for url in dict.fromkeys(urls) if _may_be_shown(url, page.url)]
    if not urls:
        return page
    # Unless it is a frame, JSON without a telling name would be stopped at its headers.
    is_named = labels.is_named_as_description(urls[0]) or labels.is_viewer_script(urls[0])
    is_alone = len(urls) == 1 and is_named and not (page.markdown or page.links)
    page.links += [Link(url, Hop.REDIRECT if is_alone else Hop.FRAME, True) for url in urls]
    if not page.markdown:
        page.kind, page.needs_scripts = "page" if is_alone else "list", False
        page.reason = f"it only shows the API description at {', '.join(urls[:3])}"
    return page


def _may_be_shown(url: str, by: str) -> bool:
    if not is_web(url):
        return url.startswith("file:///") and by.startswith("file:")
    return url != by and (split(url).host != _SAMPLE_HOST or split(by).host == _SAMPLE_HOST)
