import asyncio
import sys
import threading
from itertools import islice

import psutil
import pytest

from hivecrawl import Crawler, CrawlError, OptionError
from hivecrawl.core.options.model import ABOUT
from tests.support.runs import finish, is_alive, wait_until
from tests.support.sites import Reply, page

pytestmark = pytest.mark.slow

QUICK = Crawler().delay_ms(0)


@pytest.fixture
def site(serve):
    return serve({"/": page("Start", "/a"), "/a": page("A")})


@pytest.fixture
def endless(serve):
    site = serve()
    site.fallback = lambda handler: page(handler.path, f"{handler.path}0", f"{handler.path}1")
    return site


def crawl_processes():
    children = psutil.Process().children()
    ours = [
        child for child in children if is_alive(child) and "hivecrawl.api" in str(child.cmdline())
    ]
    return [member for child in ours for member in (child, *child.children())]


def test_the_builder_is_immutable_and_checks_at_once():
    first = Crawler().start("https://me:secret@a.org/?api_key=secret")
    second = first.max_pages(5).start("b.net").headers({"X-Key": "secret"})
    assert (first.options.max_pages, len(first.options.url)) == (1000, 1)
    assert (second.options.max_pages, len(second.options.url)) == (5, 2)
    assert first.max_pages(5) == first.with_options(**{"max-pages": "5"})
    assert "secret" not in repr(second)
    with pytest.raises(OptionError, match="max_depth"):
        first.max_depth(-1)
    with pytest.raises(AttributeError):
        first.max_pages = 3


def test_every_option_has_its_method():
    assert all(callable(getattr(Crawler(), name)) for name in ABOUT if name != "url")


def test_it_works_twice_and_inside_a_running_loop(site):
    async def both_ways():
        crawler = QUICK.start(site.url)
        return [d.title for d in crawler.crawl()], [d.title async for d in crawler.acrawl()]

    assert asyncio.run(both_ways()) == (["Start", "A"], ["Start", "A"])


def test_it_is_lazy_and_closing_stops_it(endless):
    with QUICK.start(endless.url).max_depth(None).max_pages(None).crawl() as crawl:
        assert crawl_processes() == []
        assert len(list(islice(crawl, 4))) == 4
        processes = crawl_processes()
        psutil.wait_procs(processes, timeout=2)  # time to run ahead, if it would
    assert len(processes) >= 2
    assert not any(map(is_alive, processes))
    assert len(endless.requests) < 100
    assert list(crawl) == []


def test_leaving_the_loop_stops_a_crawl_with_no_other_reference(endless):
    crawler = QUICK.start(endless.url).max_depth(None)
    for _ in crawler.crawl():
        processes = crawl_processes()
        break
    assert processes and not any(map(is_alive, processes))

    async def leave():
        async for _ in crawler.acrawl():
            processes = crawl_processes()
            break
        return processes

    processes = asyncio.run(leave())
    assert processes
    wait_until(lambda: not any(map(is_alive, processes)))


def test_batches_give_every_document_once(endless):
    crawl, urls = QUICK.start(endless.url).max_depth(3).crawl(), []
    while batch := list(islice(crawl, 4)):
        urls += [document.url for document in batch]
    assert len(urls) == len(set(urls)) == crawl.summary.tally.documents == 15


@pytest.mark.parametrize("iterator_of", [aiter, lambda crawl: crawl])
def test_a_timeout_loses_no_document(site, iterator_of):
    may_answer = threading.Event()
    site.pages["/a"] = lambda _: may_answer.wait(60) and page("A")

    async def patiently():
        documents = iterator_of(QUICK.start(site.url).learn(False).acrawl())
        first = await anext(documents)
        for _ in range(3):
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(anext(documents), 0.05)
        may_answer.set()
        return [first.title, *[document.title async for document in documents]]

    assert asyncio.run(patiently()) == ["Start", "A"]


def test_tasks_can_share_a_crawl(endless):
    async def share():
        crawl = QUICK.start(endless.url).max_depth(3).acrawl()

        async def read():
            return [document.url async for document in crawl]

        return [url for urls in await asyncio.gather(read(), read(), read()) for url in urls]

    urls = asyncio.run(share())
    assert len(urls) == len(set(urls)) == 15


def test_added_seeds_may_differ_only_in_a_token(site):
    site.pages |= {f"/s?api_key=madeup{n}": page(f"Share {n}") for n in (1, 2)}
    crawl = QUICK.start(f"{site.url}/a").crawl()
    for n in (1, 2, 1):
        crawl.add_seed(f"{site.url}/s?api_key=madeup{n}")
    documents = list(crawl)
    assert sorted(document.title for document in documents) == ["A", "Share 1", "Share 2"]
    assert "madeup" not in repr((documents, crawl.added_seeds, crawl.summary))


def test_cancelling_an_async_crawl_stops_it(endless):
    async def cancel_midway():
        has_begun = asyncio.Event()

        async def consume():
            async for _ in Crawler().start(endless.url).max_depth(None).acrawl():
                has_begun.set()

        task = asyncio.create_task(consume())
        await has_begun.wait()
        processes = crawl_processes()
        task.cancel()
        await asyncio.wait([task])
        return task, processes

    _task, processes = asyncio.run(cancel_midway())  # it keeps the traceback
    assert processes
    wait_until(lambda: not any(map(is_alive, processes)))


def test_a_seed_can_be_added_even_at_the_last_document(site, serve):
    other = serve({"/": page("Other", "/x"), "/x": page("X")}, "127.0.0.2")
    crawl, titles = QUICK.start(site.url).crawl(), []
    for document in crawl:
        titles.append(document.title)
        if document.title == "A":
            crawl.add_seed(other.url)
    assert titles == ["Start", "A", "Other", "X"]
    assert crawl.added_seeds == [f"{other.url}/"]
    assert crawl.summary.tally.documents == 4


def test_failures_are_raised(site):
    site.pages |= {f"/{n}": Reply(status=401) for n in range(9)}
    with pytest.raises(CrawlError, match="failed on 9 of 11 pages"):
        list(QUICK.start(site.url, site.url + "/{0-8}").crawl())
    with pytest.raises(CrawlError, match="404"):
        list(QUICK.start(f"{site.url}/gone").crawl())
    with pytest.raises(OptionError, match="no URL to start from"):
        list(QUICK.crawl())


def test_a_script_needs_no_main_guard_and_may_define_a_profile(site, tmp_path):
    (tmp_path / "script.py").write_text(f"""
from hivecrawl import Crawler
from hivecrawl.profiles import Profile, Rule, register

print("once")
register(Rule(Profile("mine"), lambda page: b"A is about" in page.body), owner="me")
for document in Crawler().start({site.url!r}).delay_ms(0).crawl():
    print(document.profile)
""")
    run = finish([sys.executable, "script.py"], cwd=tmp_path)
    assert (run.stdout.split(), run.stderr) == (["once", "html", "mine"], "")
    assert [path.name for path in tmp_path.iterdir()] == ["script.py"]
