"""A second, tiny host mounts the source."""

import asyncio
from contextlib import aclosing

import pytest

from hivecrawl.source import (
    OwnershipError,
    ParameterClashError,
    Policy,
    Registry,
    WebCrawlAddon,
    served_schema,
)
from tests.support.sites import page


class TinyHost:
    def __init__(self, *addons):
        self.sources, self.addons = Registry("source"), addons
        for addon in addons:
            addon.mount(self.sources)

    def schema(self, *own):
        return served_schema({name: {"type": "integer"} for name in own}, self.sources)

    async def titles(self, url, **parameters):
        async with aclosing(self.sources.get("web-crawl").ingest(url, parameters)) as ingestion:
            return [document.title async for document in ingestion]

    def shut_down(self):
        for addon in self.addons:
            addon.unmount(self.sources)


def test_mounting_and_retracting_twice_is_harmless(serve):
    addon = WebCrawlAddon(Policy(allow_private=True))
    host = TinyHost(addon, addon)
    ((key, source, owner),) = host.sources.entries()
    assert (key, owner, source.health().is_ok) == ("web-crawl", "hivecrawl", True)
    site = serve({"/": page("Start", "/a"), "/a": page("A"), "/menu-a": page("Menu")})
    titles = asyncio.run(host.titles(site.url, **{"crawl-all-links": True, "crawl-pages": 2}))
    assert titles == ["Start", "Menu"]
    host.shut_down()
    assert host.sources.entries() == []


def test_no_other_owner_can_replace_or_retract_it():
    sources = TinyHost(WebCrawlAddon()).sources
    with pytest.raises(OwnershipError):
        sources.register("web-crawl", object(), owner="other")
    with pytest.raises(OwnershipError):
        sources.retract("web-crawl", owner="other")


def test_its_parameters_join_the_hosts_and_a_clash_is_an_error():
    host = TinyHost(WebCrawlAddon())
    properties = host.schema("max-depth")["properties"]
    names = "depth pages delay-ms robots all-links link-pattern scope user-agent"
    names += " preset exclude content-selector drop-selector max-loss"
    assert set(properties) == {"max-depth", *(f"crawl-{name}" for name in names.split())}
    assert (properties["crawl-pages"]["default"], properties["crawl-depth"]["default"]) == (25, 2)
    with pytest.raises(ParameterClashError, match="crawl-depth"):
        host.schema("crawl-depth")
