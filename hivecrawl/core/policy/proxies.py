"""Which proxy a URL goes through, from the variables that curl reads."""

import re
from collections.abc import Mapping
from contextlib import suppress
from ipaddress import ip_address, ip_network
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from hivecrawl.core.errors import OptionError
from hivecrawl.core.urls.parts import resolve, split

_PORTS = {"http": 80, "https": 443} | dict.fromkeys(
    ("socks4", "socks4a", "socks5", "socks5h"), 1080
)
_PROXY = re.compile(r"(?:(\w+)://)?(?:(.*)@)?(\[[^\]]+\]|[^:/?#@\s]+)(?::(\d{1,5}))?(?:/[^@]*)?")
_WITH_PORT = re.compile(r"(\[.*\]|[^:]*):(\d+)")


class Proxy(NamedTuple):
    scheme: str
    host: str
    port: int
    credentials: bytes = b""  # user:password

    @property
    def url(self) -> str:
        """Without the credentials."""
        return f"{self.scheme}://{self.host}:{self.port}"

    def __repr__(self) -> str:
        return self.url


class Setting(NamedTuple):
    name: str
    value: str


def setting_for(scheme: str, environment: Mapping[str, str]) -> Setting | None:
    names = [f"{scheme}_proxy", f"{scheme.upper()}_PROXY", "all_proxy", "ALL_PROXY"]
    if "REQUEST_METHOD" in environment and scheme == "http":
        names.remove("HTTP_PROXY")  # under CGI, a visitor's `Proxy` header sets it
    found = (Setting(name, environment.get(name, "").strip()) for name in names)
    return next((setting for setting in found if setting.value), None)


def system_setting_for(scheme: str, system: Mapping[str, str]) -> Setting | None:
    """`system` is as urllib gives it, which on macOS writes http:// before a SOCKS proxy too."""
    socks = system.get("socks", "").rpartition("://")[2]
    value = system.get(scheme) or (socks and f"socks5h://{socks}")
    return Setting("the system's proxy", value) if value else None


def parse_proxy(setting: Setting) -> Proxy:
    """An error never quotes the value, since any part of a bad one may be the password."""
    found = _PROXY.fullmatch(setting.value)
    scheme, credentials, host, port = found.groups("") if found else ("", "", "", "")
    scheme = {"": "http", "socks": "socks4"}.get(scheme.lower(), scheme.lower())
    if scheme not in _PORTS:
        raise OptionError(f"{setting.name} cannot be used: its scheme is not {', '.join(_PORTS)}")
    url = host and resolve("http://host", f"http://{host}")
    if not url or not 0 < (number := int(port or _PORTS[scheme])) < 2**16:
        form = "[scheme://][user:password@]host[:port]"
        raise OptionError(f"{setting.name} cannot be used: it is not of the form {form}")
    if credentials and ":" not in credentials:
        credentials += ":"
    pair = unquote_to_bytes(credentials.encode(errors="surrogateescape"))
    return Proxy(scheme, split(url).host, number, pair)


def is_exempt(url: str, environment: Mapping[str, str]) -> bool:
    """Whether `no_proxy` names the URL's host. No name is looked up for this."""
    listed = environment.get("no_proxy") or environment.get("NO_PROXY") or ""
    entries, parts = listed.lower().replace(",", " ").split(), split(url)
    host, port = parts.host.strip("[]").rstrip("."), int(parts.port or _PORTS[parts.scheme])
    return entries == ["*"] or any(_covers(entry, host, port) for entry in entries)


def _covers(entry: str, host: str, port: int) -> bool:
    if with_port := _WITH_PORT.fullmatch(entry):
        return with_port[2] == str(port) and _covers(with_port[1], host, port)
    try:
        address = ip_address(host)
    except ValueError:
        domain = entry.removeprefix("*.").strip(".")
        return f".{host}".endswith(f".{domain}")
    with suppress(ValueError):
        return address in ip_network(re.sub(r"[][]", "", entry), strict=False)
    return False
