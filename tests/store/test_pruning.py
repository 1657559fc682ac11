"""`prune` deletes the responses of pages that have left, and no others."""

from hivecrawl.store import pruning, responses
from hivecrawl.store.opening import open_store
from tests.support.simulated import path_of
from tests.support.sites import Reply, page


def pruned(web, runs_kept):
    """What the WARC would hold afterwards."""
    store = open_store(web.project, web.database, write=True)
    with store, store.transaction() as connection:
        pruning.prune(connection, runs_kept)
    return {(path_of(url), answer.status) for url, _, answer in web.read(responses.every_response)}


def test_a_removed_page_keeps_its_response_for_the_runs_that_are_kept(web):
    web.pages = {"/": page("Home", "/a", "/b"), "/a": page("A"), "/b": page("B")}
    web.crawl()
    web.pages = {"/": page("Home", "/a"), "/a": Reply(status=410)}
    web.crawl()
    web.crawl()
    assert {("/a", 200), ("/b", 200)} <= pruned(web, 2)
    assert pruned(web, 1) == {("/", 200), ("/a", 410)}


def test_what_a_limit_or_a_failure_hid_stays_with_its_images(web):
    image = Reply("\0PNG", type="image/png")
    web.pages = {"/": page("Home", "/a", extra='<img src="/old.png">'), "/old.png": image}
    web.pages |= {"/a": page("A", extra='<img src="/a.png">'), "/a.png": image}
    web.crawl(assets="site")
    web.pages |= {"/": page("Home", "/a"), "/a": Reply(status=500)}
    web.crawl(max_pages=1)
    assert pruned(web, 0) == {("/", 200), ("/a", 200), ("/a", 500), ("/a.png", 200)}
