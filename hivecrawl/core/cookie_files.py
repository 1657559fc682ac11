"""Cookies as browsers export them: a Netscape cookies.txt, or Playwright's storage state.

`http.cookiejar.MozillaCookieJar` needs a header line, and quotes a bad line, with its secret.
"""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from hivecrawl.core.cookies import Cookie, is_address
from hivecrawl.core.decoding import text_to_unicode
from hivecrawl.core.errors import OptionError
from hivecrawl.core.urls.parts import resolve, split

_HTTP_ONLY = "#HttpOnly_"
_LINE = re.compile(
    r"(?P<domain>\S+)\t(?P<subdomains>TRUE|FALSE)\t(?P<path>/[^\t]*)\t(?P<secure>TRUE|FALSE)"
    r"\t(?P<expires>-?\d+(?:\.\d+)?|)\t(?P<name>[^\t]*)\t?(?P<value>[^\t]*)",
    re.IGNORECASE,
)
_EXPIRY_KEYS = ("expires", "expirationDate", "expiry")  # Playwright, extensions, Selenium


def read_cookie_file(data: bytes, name: str) -> list[Cookie]:
    """All its cookies, also those that have expired. An error never quotes the file."""
    text = text_to_unicode("charset=utf-8", data)[1]
    is_json = text.lstrip().startswith(("{", "["))
    return list(_from_json(text, name) if is_json else _from_lines(text, name))


def why_useless(cookies: Sequence[Cookie], urls: Sequence[str], now: float) -> str | None:
    """Why none of a file's cookies would be sent to any of these URLs, or None if one would."""
    pairs = [(c, url) for url in urls for c in cookies if c.is_for_host(split(url).host)]
    if not pairs:
        return f"it has no cookie for {split(urls[0]).host}; sign in there, and export it again"
    if not (alive := [(cookie, url) for cookie, url in pairs if cookie.is_alive(now)]):
        return f"its cookies for {split(pairs[0][1]).host} have expired; export it again"
    if all(cookie.secure and url.startswith("http:") for cookie, url in alive):
        return f"its cookies for {split(alive[0][1]).host} are for https only; give an https:// URL"
    return None


def _from_lines(text: str, name: str) -> Iterator[Cookie]:
    for number, written in enumerate(re.split(r"\r*\n|\r", text), 1):
        line = written.strip().removeprefix(_HTTP_ONLY)
        if not line or line.startswith("#"):
            continue
        # A clipboard may turn the tabs into spaces, and drop the one before an empty value.
        fields = line.split("\t") if "\t" in line else line.split(maxsplit=6)
        if not (found := _LINE.fullmatch("\t".join(field.strip() for field in fields))):
            raise OptionError(
                f"{name}, line {number}: this is neither JSON nor a Netscape cookies.txt, whose"
                " lines have seven fields parted by tabs"
            )
        cookie = Cookie(
            found["name"],
            found["value"],
            _domain(found["domain"], found["subdomains"].upper() == "TRUE"),
            found["path"],
            _expiry(found["expires"]),
            found["secure"].upper() == "TRUE",
            _HTTP_ONLY in written,
        )
        yield _checked(cookie, f"{name}, line {number}")


def _from_json(text: str, name: str) -> Iterator[Cookie]:
    try:
        state = json.loads(text)
    except json.JSONDecodeError as error:
        raise OptionError(f"{name}, line {error.lineno}: it is not JSON: {error.msg}") from None
    entries = state.get("cookies") if isinstance(state, dict) else state
    if not isinstance(entries, list):
        raise OptionError(f'{name} has no list "cookies", as Playwright\'s storage state has')
    for number, entry in enumerate(entries, 1):
        where = f"{name}, cookie {number}"
        for key in ("name", "value", "domain"):
            if not (isinstance(entry, dict) and isinstance(entry.get(key), str)):
                raise OptionError(f'{where}: it needs "{key}", as a string')
        try:
            expires = _expiry(next(filter(None, map(entry.get, _EXPIRY_KEYS)), None))
        except (TypeError, ValueError):
            raise OptionError(f"{where}: its expiry must be a number of seconds") from None
        cookie = Cookie(
            entry["name"],
            entry["value"],
            _domain(entry["domain"], entry.get("hostOnly") is False),
            str(entry.get("path") or "/"),
            expires,
            str(entry.get("secure")).lower() == "true",
            str(entry.get("httpOnly")).lower() == "true",
        )
        yield _checked(cookie, where)


def _expiry(seconds: Any) -> float | None:
    """Nothing, 0 and -1 each mark a cookie that lasts for the session."""
    return float(seconds) if seconds and float(seconds) > 0 else None


def _domain(written: str, has_subdomains: bool) -> str:
    """The domain as URLs spell it. wget adds a port, and curl has no brackets around IPv6."""
    bare = written.strip().removeprefix(".")
    url = resolve("http://-/", f"//{bare}/") or resolve("http://-/", f"//[{bare}]/")
    host = split(url).host if url else bare
    is_wide = (has_subdomains or written.startswith(".")) and not is_address(host)
    return f".{host}" if is_wide else host


def _checked(cookie: Cookie, where: str) -> Cookie:
    if not cookie.is_sendable:
        raise OptionError(f"{where}: its name or value holds a control character")
    return cookie
