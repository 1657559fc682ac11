"""Only what the user typed is trusted: with secrets, private addresses and local files."""

from base64 import b64encode
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import unquote, unquote_to_bytes

from hivecrawl.core.options import Options
from hivecrawl.core.prefixes import accepted_urls
from hivecrawl.core.reasons import Reason, Rule
from hivecrawl.core.seeds import Seed
from hivecrawl.core.urls import split

_HOLDS_IPV4 = [ip_network(net) for net in ("::ffff:0:0/96", "64:ff9b::/96")]
_NOT_PUBLIC = [ip_network(net) for net in ("::/96", "64:ff9b:1::/48", "fec0::/10", "192.0.0.0/24")]


@lru_cache(maxsize=1024)
def is_public(address: str) -> bool:
    ip = ip_address(address.partition("%")[0])
    if isinstance(ip, IPv6Address):
        wraps = any(ip in net for net in _HOLDS_IPV4)
        ip = IPv4Address(ip.packed[-4:]) if wraps else ip.sixtofour or ip
    return ip.is_global and not ip.is_multicast and not any(ip in net for net in _NOT_PUBLIC)


class Trust:
    def __init__(self, options: Options) -> None:
        self._private = options.private
        self._headers = options.header_values
        self._credentials: dict[str, str] = {}  # has every typed origin
        self._hosts = {split(url).host for entry in options.accept for url in accepted_urls(entry)}
        self._proved_public: set[str] = set()
        self._proved_private: set[str] = set()
        self.folders: set[str] = set()

    def add_typed(self, seed: Seed) -> None:
        parts = split(seed.url)
        if parts.scheme == "file":
            self.folders.add(unquote(parts.path.rpartition("/")[0]) or "/")
        elif seed.credentials or parts.origin not in self._credentials:
            self._credentials[parts.origin] = seed.credentials
            self._hosts.add(parts.host)

    def headers_for(self, url: str) -> dict[str, str]:
        credentials = self._credentials.get(split(url).origin)
        if credentials is None:
            return {}
        if not credentials:
            return self._headers
        pair = unquote_to_bytes(credentials if ":" in credentials else f"{credentials}:")
        return {"Authorization": f"Basic {b64encode(pair).decode()}", **self._headers}

    def address_refusal(self, host: str, address: str, asker: str | None = None) -> Reason | None:
        """`asker` is the host of a page whose script makes the request."""
        if self._private == "any" or is_public(address):
            return None
        if asker and asker != host and not self.is_private(asker):
            return Reason(Rule.PRIVATE, f"{host}, asked for by a public page")
        if self._private == "typed" and host in self._hosts and host not in self._proved_public:
            return None
        return Reason(Rule.PRIVATE, host if address in host else f"{host} is at {address}")

    def connected(self, host: str, address: str) -> None:
        """A typed name that proved public cannot be pointed at a private address later."""
        if host in self._hosts:
            (self._proved_public if is_public(address) else self._proved_private).add(host)

    def is_private(self, host: str) -> bool:
        """Whether a typed host has been reached at a private address."""
        return host in self._proved_private
