"""Rows that are too large to be fetched with many others."""

import random

from hivecrawl.store import documents, responses
from hivecrawl.store.database import crawl_row
from hivecrawl.store.publishing import Run
from tests.support.simulated import ORIGIN
from tests.support.sites import page, text

NOTES = random.Random(0).randbytes(100_000).hex("\n", 30)


def test_they_come_whole_or_in_outline_and_end_a_batch(web):
    web.pages = {"/": page("Home", "/a.txt", "/b"), "/a.txt": text(NOTES), "/b": page("B")}
    records, urls = web.crawl().records, [f"{ORIGIN}/a.txt", f"{ORIGIN}/b"]
    assert len(records[1]["markdown"]) >= len(NOTES)

    def loaded(room):
        return dict(
            web.read(lambda connection: responses.load(connection, urls, None, room).items())
        )

    assert loaded(10**6)[urls[0]].response.body == NOTES.encode()
    large, small = map(loaded(10**5).get, urls)
    assert (large.response.body, large.left_out) == (b"", len(NOTES))
    assert (small.response.body, small.left_out) == (page("B").encode(), 0)

    written, has_more = web.read(
        lambda c: documents.written_after(c, Run.of(crawl_row(c)), 0, 100, 10**5)
    )
    assert (list(written.values()), has_more) == (records[:2], True)
