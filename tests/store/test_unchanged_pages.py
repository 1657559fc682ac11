"""What has not changed is neither read nor compressed again."""

import zlib
from unittest.mock import patch

import pytest

from hivecrawl.extraction import jobs
from hivecrawl.store import responses
from tests.support.simulated import ORIGIN, path_of
from tests.support.sites import Reply, page, text


def refresh(web, **options):
    """The run, the paths that it read, and how many blobs it compressed."""
    with (
        patch.object(jobs, "run", wraps=jobs.run) as run,
        patch.object(zlib, "compress", wraps=zlib.compress) as compress,
    ):
        result = web.crawl(**options)
    read = [path_of(call.args[0].url) for call in run.call_args_list]
    return result, read, compress.call_count


@pytest.mark.parametrize("headers", [{"ETag": '"1"'}, {}], ids=["304", "200"])
def test_an_unchanged_site_is_neither_read_nor_compressed(web, headers):
    def pages(date):
        bodies = {"/": page("Home", "/a"), "/a": page("A")}
        return {path: Reply(b, headers=headers | {"Date": date}) for path, b in bodies.items()}

    web.pages = pages("Monday")
    first = web.crawl()
    web.pages = pages("Tuesday")
    again, read, compressed = refresh(web)
    assert (again.records, read, compressed, web.changes()) == (first.records, [], 0, {})


def test_other_bytes_another_type_or_other_options_are_read(web):
    web.pages = {"/": page("Home", "/a", "/b"), "/a": page("A"), "/b": text("# B\n\nSome *text*.")}
    web.crawl()
    web.pages |= {"/a": page("A2"), "/b": text("# B\n\nSome *text*.", "text/markdown")}
    assert refresh(web)[1] == ["/a", "/b"]
    assert web.kinds() == {"/a": "changed", "/b": "changed"}
    assert refresh(web, drop_selector="h1")[1] == ["/", "/a", "/b"]


def test_new_headers_on_the_same_bytes_count_and_are_stored(web):
    web.pages = {"/": page("Home", "/a"), "/a": page("A")}
    web.crawl()
    web.pages["/a"] = Reply(page("A"), headers={"X-Robots-Tag": "noindex"})
    assert (refresh(web)[1], web.kinds()) == ([], {"/a": "noindex"})
    (stored,) = web.read(lambda connection: [responses.find(connection, f"{ORIGIN}/a", "good")])
    assert (stored.header("x-robots-tag"), stored.body) == ("noindex", page("A").encode())


def test_a_file_that_is_now_reached_as_a_sitemap_is_read_as_one(web):
    web.pages = {"/": page("Home", "/sitemap.xml"), "/a": page("A"), "/robots.txt": text("")}
    web.pages["/sitemap.xml"] = text("<urlset><url><loc>/a</loc></url></urlset>", "text/xml")
    assert "/a" not in web.crawl().paths
    assert "/a" in web.crawl(sitemaps=True).paths
