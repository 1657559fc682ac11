"""Where a link leads in the copy."""

from dataclasses import dataclass, field
from posixpath import dirname, relpath
from urllib.parse import quote

from hivecrawl.core import limits
from hivecrawl.core.policy.links import without_query
from hivecrawl.core.urls.parts import clean


@dataclass
class Addresses:
    drop_query: tuple[str, ...] = ()
    files: dict[str, str] = field(default_factory=dict)  # by URL
    redirects: dict[str, str] = field(default_factory=dict)

    def local(self, url: str, from_path: str) -> str | None:
        """A relative link from one saved file to the URL's, if it has one."""
        if (found := self.find(url)) is None:
            return None
        path, fragment = found
        return fragment if fragment and path == from_path else _relative(path, from_path) + fragment

    def find(self, url: str) -> tuple[str, str] | None:
        """The file and the fragment that a URL leads to."""
        fragment, address, found = _fragment(url), clean(url), None
        if address not in self.files and address not in self.redirects:
            address = without_query(address, self.drop_query)
        for _ in range(limits.REDIRECTS + 1):
            # A copy from before the URL began to redirect serves if the target was not saved.
            found = (self.files[address], fragment) if address in self.files else found
            if not (target := self.redirects.get(address)):
                break
            fragment, address = _fragment(target) or fragment, clean(target)
        return found


def _fragment(url: str) -> str:
    return "".join(url.partition("#")[1:])


def _relative(path: str, from_path: str) -> str:
    return quote(relpath(f"/{path}", dirname(f"/{from_path}")), safe="/@=")
