import os

import pytest
from hypothesis import settings

from tests.support.programs import Postgres
from tests.support.runs import COMMAND, ROOT, finish, scrapy_command
from tests.support.sites import Site

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

_OWN_VARIABLES = ("HIVECRAWL_DATABASE", "HIVECRAWL_HEADERS", "HIVECRAWL_LOGIN_PASSWORD")
for name in list(os.environ):
    if name.lower().endswith("_proxy") or name in _OWN_VARIABLES:
        del os.environ[name]


_SLOW_FIXTURES = {"crawl", "cli", "project", "folder_project", "postgres"}


def pytest_collection_modifyitems(items):
    """Mark the tests whose fixtures start a process or need PostgreSQL."""
    for item in items:
        if _SLOW_FIXTURES.intersection(item.fixturenames) or "postgres" in item.name:
            item.add_marker(pytest.mark.slow)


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
