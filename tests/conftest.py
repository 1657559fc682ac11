import os

import pytest
from hypothesis import settings

from tests.support.programs import Postgres
from tests.support.runs import COMMAND, ROOT, finish, scrapy_command
from tests.support.sites import Site

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

for name in list(os.environ):
    if name.lower().endswith("_proxy") or name in ("HIVECRAWL_DATABASE", "HIVECRAWL_HEADERS"):
        del os.environ[name]


@pytest.fixture
def serve():
    """Start a site on loopback."""
    sites = []

    def start(pages=None, address="127.0.0.1", **options):
        sites.append(Site(pages, address, **options))
        return sites[-1]

    yield start
    for site in sites:
        site.stop()


@pytest.fixture
def crawl(tmp_path):
    """Run `scrapy crawl web` with no delay, unless one is given."""

    def run(url=None, settings=None, env=None, **arguments):
        output = tmp_path / "pages.jsonl"
        arguments |= {"url": url} if url else {}
        return finish(scrapy_command(output, settings, **arguments), output, env, cwd=ROOT)

    return run


@pytest.fixture
def cli(tmp_path):
    """Run `hivecrawl` in an empty folder; `records` are those of out.jsonl there."""

    def run(*words, **options):
        return finish([*COMMAND, *words], tmp_path / "out.jsonl", cwd=tmp_path, **options)

    return run


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server
