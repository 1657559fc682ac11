"""Which responses may be API descriptions, by URL, type and bytes. Nothing is parsed here."""

import re

from hivecrawl.core.policy.attachments import ANY_FILE
from hivecrawl.core.urls.parts import split

MEDIA_TYPES = tuple(
    f"application/{name}{form}"
    for name in ("vnd.oai.openapi", "openapi", "swagger")
    for form in ("", "+json", "+yaml")
)
OWN_DESCRIPTION = "?format=openapi"  # what drf-yasg's viewers add to their own URL
PLAIN_TYPES = ("", "text/plain")

_DATA_TYPE = re.compile(r"(?:application|text)/(?:x-|vnd\.|.*\+)?(?:json|ya?ml)")
_DATA_SUFFIXES = (".json", ".yaml", ".yml")
_PROSE_SUFFIXES = (".md", ".markdown", ".rst", ".txt", ".text")
_NAME = re.compile(
    r"open-?api|swagger|api[-_]?(?:docs?|spec)|/(?:api|docs)-(?:json|yaml)$|/api/(?:v\d+/)?schema/?$"
    r"|(?<![a-z])(?:api|oas\d?|spec)(?![a-z])[^/]*\.(?:json|ya?ml)$|/(?:specs?|oas)/.*\.(?:json|ya?ml)$"
)
_SCRIPT_NAME = re.compile(r"/swagger-(?:initializer|ui-init)[\w.-]*\.js$|swagger[^/]*/index\.js$")
_JSON_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{")
_JSON_VERSION = re.compile(rb'"(?:openapi|swagger)"\s*:\s*"?[23]')
_YAML_VERSION = re.compile(
    rb"""(?m)^(?:\xef\xbb\xbf)?["']?(?:openapi|swagger)["']? *: +["']?[23]"""
)
_HEAD_BYTES = 1500
_VIEWER_WORDS = (b"wagger", b"spec-url", b"edoc", b"-reference", b"ApiReference", b"<elements-api")
_VIEWER = re.compile(
    rb"Swagger(?:UI|Ui)|swagger-(?:ui|initializer)|spec-url=|Redoc\.init|__redoc_"
    rb"""|id=["']?api-reference|createApiReference|<elements-api|redoc-settings"""
)


def is_named_as_description(url: str) -> bool:
    return bool(_NAME.search(split(url).path.lower())) or url.endswith(OWN_DESCRIPTION)


def is_viewer_script(url: str) -> bool:
    """The script in which Swagger UI is told what to show."""
    return bool(_SCRIPT_NAME.search(split(url).path.lower()))


def is_viewer_settings(url: str) -> bool:
    """The same as JSON, which springdoc serves."""
    return bool(re.search(r"swagger-config(?:\.json)?$", split(url).path.lower()))


def may_be_description(url: str, media: str, is_framed: bool) -> bool:
    """What the headers alone tell. A viewer's description is its frame, and needs no name."""
    if _DATA_TYPE.fullmatch(media):
        return is_framed or is_named_as_description(url)
    if ANY_FILE.fullmatch(media):  # as nginx serves YAML
        is_data = split(url).path.lower().endswith(_DATA_SUFFIXES)
        return is_data and (is_framed or is_named_as_description(url))
    return "javascript" in media and is_viewer_script(url)


def looks_like_description(url: str, media: str, body: bytes) -> bool:
    """Or like a viewer's settings. Only the reader can be sure."""
    is_data = bool(_DATA_TYPE.fullmatch(media))
    if not (is_data or media in PLAIN_TYPES or "javascript" in media or ANY_FILE.fullmatch(media)):
        return False
    if is_viewer_script(url) or is_viewer_settings(url):
        return True
    path = split(url).path.lower()
    if "javascript" in media or path.endswith(_PROSE_SUFFIXES) or body[:100].lstrip()[:1] == b"<":
        return False
    # With sorted keys, the version comes after the schemas.
    is_likely = is_data or path.endswith(_DATA_SUFFIXES) or is_named_as_description(url)
    return states_version(body if is_likely or is_json(body) else body[:_HEAD_BYTES])


def is_json(body: bytes) -> bool:
    return bool(_JSON_START.match(body))


def states_version(body: bytes) -> bool:
    if b"openapi" not in body and b"swagger" not in body:
        return False
    return bool((_JSON_VERSION if is_json(body) else _YAML_VERSION).search(body))


def may_be_viewer(html: bytes) -> bool:
    """Every page is asked, and finding a word is many times quicker than a pattern."""
    return any(word in html for word in _VIEWER_WORDS) and bool(_VIEWER.search(html))
