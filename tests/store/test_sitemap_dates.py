"""revalidate=sitemap."""

import time
from datetime import UTC, datetime

import pytest

from hivecrawl.core.pages import Page
from hivecrawl.core.policy.lastmod import LEAST_SAMPLE, TURNS, is_excused, sample_of
from hivecrawl.core.visits import HttpResponse, Stored, Visit
from hivecrawl.extraction.text.lastmods import end_of, lastmods_in
from tests.support.sites import Reply, page, text

PAGES = [f"/{n}" for n in range(30)]
OLD = "2020-01-05"


def moment(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("date", "end"),
    [
        ("2020-01-05", "2020-01-06T12:00"),
        ("2020-01-05T10:00+02:00", "2020-01-05T08:01"),
        ("2020-01-05T10:00:07Z", "2020-01-05T10:00:08"),
        ("2020-01-05 10:00:07", "2020-01-05T22:00:08"),
        *((date, None) for date in ("2020", "2020-01", "2020-13-01", "9999-12-31T23:59", "")),
    ],
)
def test_a_date_ends_at_the_last_moment_that_it_can_mean(date, end):
    assert end_of(date) == (end and moment(end))


def test_a_date_belongs_to_its_own_entry():
    xml = f"""<urlset><url><loc>/bare</loc></url>
    <url><lastmod> {OLD} </lastmod><loc>/a?x=1&amp;y&copy=2</loc><image:loc>/i</image:loc></url>
    <url><loc><![CDATA[/b]]></loc><lastmod>{OLD}</lastmod></url>
    <url><loc>/c</loc><!-- <lastmod>{OLD}</lastmod> --></url></urlset>"""
    assert lastmods_in(xml.encode(), "") == dict.fromkeys(["/a?x=1&y&copy=2", "/b"], end_of(OLD))


def test_only_a_sound_page_that_was_checked_after_its_date_is_excused():
    good = HttpResponse(200, [], b"", 0, [])
    stored = Stored(good, Page("", "html", markdown="Text"), 200, lastmod=100)

    def excused(date=100, hops="L", **changes):
        return is_excused(
            Visit("", hops=hops, lastmod=date, stored=stored._replace(**changes)), 300
        )

    assert excused()
    assert not any(excused(date) for date in (None, 99, 101))
    assert not any(excused(hops=hops) for hops in ("", "R", "SS"))
    assert not (excused(checked_at=99) or excused(checked_at=0) or excused(is_stale=True))
    assert not any(excused(response=good._replace(status=status)) for status in (301, 404))


def test_every_page_has_its_turn_in_the_sample():
    urls = [f"http://a.test/{n}" for n in range(1000)]
    samples = [sample_of(urls, range(run, run + 1)) for run in range(7, 7 + TURNS)]
    assert sorted(url for sample in samples for url in sample) == sorted(urls)
    assert sample_of(urls, range(7, 9)) == samples[0] + samples[1]
    assert len(sample_of(urls[:30], range(1, 2))) == LEAST_SAMPLE


class Nights:
    def __init__(self, site, project, *flags):
        self.site, self.project, self.flags = site, project, flags or ["--sitemaps"]
        self.dates = dict.fromkeys(PAGES, OLD)
        site.pages = {"/": page("Home", *PAGES, menu="")}
        site.pages |= {path: page(f"Note {path}", menu="") for path in PAGES}

    def crawl(self, sitemap=None):
        entries = "".join(
            f"<url><loc>{self.site.url}{path}</loc><lastmod>{date}</lastmod></url>"
            for path, date in self.dates.items()
        )
        self.site.pages["/sitemap.xml"] = sitemap or text(f"<urlset>{entries}</urlset>", "text/xml")
        self.site.requests.clear()
        return self.project.crawl(self.site.url, *self.flags, "--revalidate", "sitemap")

    def edit(self, *paths):
        self.site.pages |= {path: page(f"Note {path} {time.time()}", menu="") for path in paths}

    @property
    def asked(self):
        return [path for path in self.site.paths if path in PAGES]


def test_only_pages_whose_date_tells_nothing_are_asked_for(serve, project):
    nights = Nights(serve(), project)
    nights.dates |= {"/1": f"{datetime.now(UTC):%Y-%m-%d}", "/2": "2999-01-01", "/3": "soon"}
    assert "Every page was asked for" in nights.crawl().stderr
    nights.edit(*PAGES[:5])
    nights.dates["/0"] = "2019-01-01"
    del nights.dates["/4"]
    nights.site.pages["/robots.txt"] = text("User-agent: *\nDisallow: /29")
    # With no ETag, and new bytes in every answer.
    nights.site.pages |= {path: f"{nights.site.pages[path]}<!-- nonce -->" for path in PAGES}
    run = nights.crawl()
    assert project.changes() == dict.fromkeys("01234", "changed") | {"29": "removed"}
    assert len(nights.asked) <= 5 + LEAST_SAMPLE
    assert "24 pages kept by a sitemap's dates, after a sample of 10 confirmed them." in run.stderr
    assert len(run.records) == 30


def test_dates_that_lie_have_everything_asked_for_in_that_run(serve, folder_project):
    nights = Nights(serve(), folder_project)
    nights.crawl()
    nights.edit(*PAGES[:25])
    run = nights.crawl()
    assert set(nights.asked) == set(PAGES)
    assert len(folder_project.changes()) == 25
    assert "A sitemap's dates are wrong" in run.stderr


def test_a_failed_run_or_sitemap_freezes_no_page(serve, folder_project):
    nights = Nights(serve(), folder_project)
    nights.crawl()
    nights.edit("/0")
    nights.dates["/0"], sound = "2020-02-01", dict(nights.site.pages)
    nights.site.pages |= dict.fromkeys(PAGES[1:], Reply(status=404))
    assert nights.crawl().status == 1
    nights.site.pages = sound
    nights.crawl()
    assert folder_project.changes() == {"0": "changed"}
    nights.edit("/7")
    nights.crawl(sitemap=Reply(status=401))
    assert (folder_project.changes(), sorted(nights.asked)) == ({"7": "changed"}, sorted(PAGES))


def test_a_manuals_sitemap_is_read_first_and_changes_no_record(serve, folder_project, cli):
    nights = Nights(serve(), folder_project, "--preset", "docs")
    nights.dates = dict(reversed(nights.dates.items()))
    nights.crawl()
    run = nights.crawl()
    assert len(nights.asked) == LEAST_SAMPLE
    fresh = cli("crawl", nights.site.url, "--preset", "docs", "--delay-ms", 0, "-o", "out.jsonl")
    unstamped = [[record | {"fetched_at": ""} for record in r.records] for r in (run, fresh)]
    assert unstamped[0] == unstamped[1]
