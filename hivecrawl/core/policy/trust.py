"""Only what the user typed is trusted: with secrets, private addresses and local files."""

import json
from base64 import b64encode
from collections.abc import Iterable
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import unquote, unquote_to_bytes

from hivecrawl.core.options.model import Options
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import host_key, split, without_parameters
from hivecrawl.core.urls.prefixes import accepted_urls
from hivecrawl.core.urls.secrets import PLACEHOLDER, Mask, placeholder, tokens_in, without_tokens
from hivecrawl.core.urls.seeds import Seed

_HOLDS_IPV4 = [ip_network(net) for net in ("::ffff:0:0/96", "64:ff9b::/96")]
_NOT_PUBLIC = [ip_network(net) for net in ("::/96", "64:ff9b:1::/48", "fec0::/10", "192.0.0.0/24")]


@lru_cache(maxsize=1024)
def is_public(address: str) -> bool:
    ip = ip_address(address.partition("%")[0])
    if isinstance(ip, IPv6Address):
        wraps = any(ip in net for net in _HOLDS_IPV4)
        ip = IPv4Address(ip.packed[-4:]) if wraps else ip.sixtofour or ip
    return ip.is_global and not ip.is_multicast and not any(ip in net for net in _NOT_PUBLIC)


class Tokens:
    """The secret parameters of the seeds. A crawl knows each only by a placeholder.

    Those are numbered in the order of an origin's seeds, so a new value changes no URL.
    """

    def __init__(self) -> None:
        self._requests: dict[str, str] = {}  # what to request for a seed's URL
        self._values: dict[str, dict[str, str]] = {}  # by origin and placeholder, as typed
        self._masks: dict[str, dict[str, Mask]] = {}  # by origin and value

    def reserve(self, seeds: Iterable[Seed]) -> None:
        """A seed with no token keeps its URL, even if one that has a token comes before it."""
        seeds = list(seeds)
        wanted = {seed.url for seed in seeds if seed.with_tokens}
        self._requests |= {s.url: s.url for s in seeds if s.url in wanted and not s.with_tokens}

    def add(self, seed: Seed) -> Seed:
        """If another seed differs only in its token, this one gets placeholders in its URL."""
        if not (whole := seed.with_tokens):
            return seed
        url, origin = without_tokens(whole), split(whole).origin
        pairs = [f"{name}={self._hide(origin, name, value)}" for name, value in tokens_in(whole)]
        if self._requests.setdefault(url, whole) != whole:
            url += ("&" if "?" in url else "?") + "&".join(pairs)
            self._requests[url] = whole
        return seed._replace(url=url)

    def seed_request(self, url: str) -> str | None:
        return self._requests.get(url)

    def restored(self, url: str, found_on: str) -> str:
        """Only an origin's own pages can have its tokens sent. For others, the parameter goes."""
        if not PLACEHOLDER.search(url):
            return url
        origin = split(url).origin
        values = self._values.get(origin, {}) if split(found_on).origin == origin else {}
        url = PLACEHOLDER.sub(lambda found: values.get(found[0], found[0]), url)
        return without_parameters(url, lambda pair: PLACEHOLDER.fullmatch(pair.partition("=")[2]))

    def values_for(self, url: str) -> list[str]:
        return sorted(self._masks.get(split(url).origin, ()))

    def masks_for(self, url: str) -> list[Mask]:
        """All of them. Where two origins share a value, the placeholder is that of this one."""
        own = split(url).origin
        origins = sorted(self._masks, key=lambda origin: origin != own)
        return [mask for origin in origins for mask in self._masks[origin].values()]

    def _hide(self, origin: str, name: str, value: str) -> str:
        masks = self._masks.setdefault(origin, {})
        if value not in masks:
            masks[value] = Mask(f"{unquote(name)}=", unquote(value), placeholder(len(masks) + 1))
            self._values.setdefault(origin, {})[masks[value].replacement] = value
        return masks[value].replacement


def _site(url: str) -> tuple[str, str, str]:
    """An origin, with or without www."""
    return split(url).scheme, host_key(url), split(url).port


class Trust:
    def __init__(self, options: Options) -> None:
        self._private = options.private
        self._headers = options.header_values
        self._credentials: dict[str, str] = {}  # has every typed origin
        self._hosts = {split(url).host for entry in options.accept for url in accepted_urls(entry)}
        self._proved_public: set[str] = set()
        self._proved_private: set[str] = set()
        self.folders: set[str] = set()  # as file: URLs
        self.tokens = Tokens()
        self._has_more_secrets = False
        # Who signs in. A new session of theirs has other cookies, but is given the same pages.
        self._account = (options.login or options.cookies) and (
            options.login_user or options.cookies or options.login
        )
        self._account_sites: set[tuple[str, str, str]] = set()
        self.first_seeds: list[str] = []  # of each origin
        if options.login:
            self._hosts.add(split(options.login).host)
            self._account_sites.add(_site(options.login))

    def add_typed(self, seed: Seed) -> None:
        parts = split(seed.url)
        self.tokens.add(seed)
        self._has_more_secrets |= bool(seed.credentials or seed.with_tokens)
        if parts.scheme == "file":
            self.folders.add(f"file://{parts.path.rpartition('/')[0]}/")
        elif seed.credentials or parts.origin not in self._credentials:
            if self._account and parts.origin not in self._credentials:
                self.first_seeds.append(seed.url)
                self._account_sites |= {_site(seed.url), ("https", *_site(seed.url)[1:])}
            self._credentials[parts.origin] = seed.credentials
            self._hosts.add(parts.host)

    def has_account(self, url: str) -> bool:
        """Whether the cookies of `login` or `cookies` may go there.

        Each cookie names its own host, so a seed's move to https or www keeps them.
        """
        return _site(url) in self._account_sites

    def headers_for(self, url: str) -> dict[str, str]:
        credentials = self._credentials.get(split(url).origin)
        if credentials is None:
            return {}
        if not credentials:
            return self._headers
        pair = unquote_to_bytes(credentials if ":" in credentials else f"{credentials}:")
        return {"Authorization": f"Basic {b64encode(pair).decode()}", **self._headers}

    def secrets_for(self, url: str) -> str:
        """All the user's secrets for this URL's origin, in the clear; empty if there are none.

        The user's name, or else the cookie file's path, stands for a session.
        """
        if not (self._headers or self._has_more_secrets or self._account):
            return ""
        headers, tokens = sorted(self.headers_for(url).items()), self.tokens.values_for(url)
        if self.has_account(url):
            return json.dumps([headers, tokens, self._account])
        return json.dumps([headers, tokens]) if headers or tokens else ""

    def may_be_private(self, host: str, page_host: str | None = None) -> bool:
        """`page_host` is that of a page whose script makes the request."""
        is_typed = host in self._hosts and host not in self._proved_public
        is_allowed = self._private == "typed" and is_typed and not self._is_lured(host, page_host)
        return is_allowed or self._private == "any"

    def _is_lured(self, host: str, page_host: str | None) -> bool:
        return bool(page_host and page_host != host and not self.is_private(page_host))

    def address_refusal(
        self, host: str, address: str, page_host: str | None = None
    ) -> Reason | None:
        if is_public(address) or self.may_be_private(host, page_host):
            return None
        if self._is_lured(host, page_host):
            return Reason(Cause.PRIVATE, f"{host}, asked for by a public page")
        return Reason(Cause.PRIVATE, host if address in host else f"{host} is at {address}")

    def connected(self, host: str, address: str) -> None:
        """A typed name that proved public cannot be pointed at a private address later."""
        if host in self._hosts:
            (self._proved_public if is_public(address) else self._proved_private).add(host)

    def is_private(self, host: str) -> bool:
        """Whether a typed host has been reached at a private address."""
        return host in self._proved_private
