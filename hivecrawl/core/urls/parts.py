"""URLs as a browser resolves them, and as a crawl requests them."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import ada_url

from hivecrawl.core.urls.query_encoding import with_query_in

WEB_SCHEMES = ("http://", "https://")
_LEGACY_SCHEMES = (*WEB_SCHEMES, "ftp:", "file:")  # whose query is in its page's encoding

_NOISE_PARAMETER = re.compile(
    # Not every name that starts so: utm_zone and utm_easting are a place on a map.
    r"(utm|mtm|pk)_(source(_platform)?|medium|campaign(_?id)?|term|content|keyword|kwd|cid)"
    r"|utm_(id|name|reader|referrer|brand|social(-type)?|creative(_format)?|marketing_tactic)"
    r"|mtm_(group|placement)|hsa_(acc|cam|grp|ad|src|tgt|kw|mt|net|ver|la|ol)"
    r"|__hs(tc|sc|fp)|_hs(enc|mi)|_ga|_gl"
    r"|[gdy]clid|gclsrc|gad_(source|campaignid)|[gw]braid|srsltid|(fb|tw|tt)clid|msclkid|igshid"
    r"|mc_[ce]id|mkt_tok|li_fat_id|oly_(anon|enc)_id|vero_(id|conv)|s_kwcid|_openstat"
    r"|jsessionid|phpsessid|aspsessionid\w*|cfid|cftoken|oscsid",
    re.IGNORECASE,
)
# These names also identify real things, such as a conference's sessions, so the value decides:
# it has the form of PHP's session ids, which a slug or a database's id of 24 digits has not.
_SESSION_PAIR = re.compile(
    r"(sid|sessid|session_?id|zenid)=([0-9a-f]{32}|(?=.*\d[a-v])([0-9a-v]{26}|[0-9a-v]{32}))",
    re.IGNORECASE,
)
NOISE_PAIR = f"(?:{_NOISE_PARAMETER.pattern})(?:=.*)?|{_SESSION_PAIR.pattern}"  # for the report
_SESSION_IN_PATH = re.compile(r";(jsessionid|phpsessid)=[^/;]*|/\(S\(\w{24}\)\)", re.IGNORECASE)
_PARTS = re.compile(
    r"([^:]*):(?://(?:[^/?#]*@)?(\[[^\]]*\]|[^:/?#]*)(?::(\d+))?)?([^?#]*)\??([^#]*)"
)

_ROUTE = re.compile(r"!?/[^#]*")
# docsify names a section as #/guide?id=section.
_SECTION = re.compile(r"\?(?:id|anchor)=[^&]*$")


class Parts(NamedTuple):
    scheme: str
    host: str
    port: str  # empty for the scheme's default
    path: str
    query: str

    @property
    def authority(self) -> str:
        return f"{self.host}:{self.port}" if self.port else self.host

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.authority}"


def resolve(base: str, href: str, encoding: str = "utf-8") -> str | None:
    """The absolute URL that a browser makes of `href` on a page in that encoding, if any."""
    try:
        url = ada_url.join_url(base, href)
        if encoding.startswith("utf-") or href.isascii() or not url.startswith(_LEGACY_SCHEMES):
            return url
        return ada_url.join_url(base, with_query_in(encoding, href))
    except ValueError:
        return None


@lru_cache(maxsize=4096)
def split(url: str) -> Parts:
    """Take apart a URL that `resolve` gave."""
    found = _PARTS.match(url)
    return Parts(*found.groups("")) if found else Parts("", "", "", url, "")


def is_web(url: str) -> bool:
    return url.startswith(WEB_SCHEMES)


def without_www(host: str) -> str:
    bare = host.removeprefix("www.")
    return bare if "." in bare else host


def host_key(url: str) -> str:
    """The unit of order and politeness: one name, whatever its port, with or without www."""
    return without_www(split(url).host.rstrip("."))


def without_fragment(url: str) -> str:
    return url.partition("#")[0]


def without_credentials(url: str) -> str:
    return re.sub(r"^([^:/?#]+://)[^/?#]*@", r"\1", url) if "@" in url else url


def without_parameters(url: str, unwanted: Callable[[str], object]) -> str:
    """Drop the `name=value` pairs that are unwanted, and leave the rest as they were written."""
    address, _, query = url.partition("?")
    pairs = query.split("&")
    kept = [pair for pair in pairs if not unwanted(pair)]
    if len(kept) == len(pairs):
        return url
    return f"{address}?{'&'.join(kept)}" if kept else address


def without_repeated_pairs(url: str) -> str:
    """Keep the first of equal `name=value` pairs. Those of an array, such as a[]=1, all stay."""
    address, _, query = url.partition("?")
    pairs = query.split("&")
    once = list(dict.fromkeys(pairs))
    is_array = "[]" in query or "%5B%5D" in query.upper()
    return url if is_array or len(once) == len(pairs) else f"{address}?{'&'.join(once)}"


def _is_noise(pair: str) -> object:
    return _NOISE_PARAMETER.fullmatch(pair.partition("=")[0]) or _SESSION_PAIR.fullmatch(pair)


def clean(url: str) -> str:
    """The URL to crawl: no fragment, credentials, tracking parameters or session id."""
    is_plain = not ("#" in url or "?" in url or "@" in url or ";" in url or "(" in url)
    return url if is_plain else _cleaned(url)


@lru_cache(maxsize=4096)  # a site's menu comes again on every page
def _cleaned(url: str) -> str:
    address, mark, query = without_credentials(without_fragment(url)).partition("?")
    if ";" in address or "(" in address:
        address = _SESSION_IN_PATH.sub("", address)
    return without_parameters(f"{address}?{query}", _is_noise) if query else address + mark


# Fragments such as #/guide, by which a script chooses the page to show.


def page_address(url: str) -> str:
    """The URL without its fragment, unless that is a route to a further page."""
    address, _, fragment = url.partition("#")
    if not (found := fragment and _ROUTE.match(fragment)):
        return address
    route = _SECTION.sub("", found[0])
    return f"{address}#{route}" if route.strip("!/") else address


def is_route(url: str) -> bool:
    return "#" in page_address(url)
