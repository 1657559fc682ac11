"""The pages of a source, a hundred at a time."""

import pytest

from hivecrawl.core.errors import OptionError
from hivecrawl.library.catalogue import Catalogue
from hivecrawl.library.folder import Card, Library
from hivecrawl.server.read_tools import list_pages
from hivecrawl.server.schemas import ListPages
from hivecrawl.store.opening import StoredCrawl
from tests.support.simulated import ORIGIN, Simulation
from tests.support.sites import page


def test_every_page_is_listed_once_and_can_be_picked_by_url_or_title(tmp_path, monkeypatch):
    monkeypatch.setattr("hivecrawl.server.read_tools._LINES_A_PART", 3)
    paths = [f"/guide/{n}" for n in range(5)]
    web = Simulation(tmp_path / "site")
    web.pages = {"/": page("Home", *paths)} | {path: page(f"Note {path[-1]}") for path in paths}
    web.crawl()
    catalogue = Catalogue(Library(tmp_path / "library"), [StoredCrawl(str(tmp_path / "site"))])

    def listed(**asked):
        answer = list_pages(catalogue, ListPages(name="site", **asked))
        return [line.url.removeprefix(ORIGIN) for line in answer.pages], answer.next_offset

    assert listed() == (["/", *paths[:2]], 3)
    assert listed(offset=3) == (paths[2:], None)
    assert listed(offset=10**30) == ([], None)
    assert listed(containing="/guide/", offset=3) == (paths[3:], None)
    assert listed(containing="NOTE 4") == (paths[4:], None)


def test_a_source_with_several_versions_needs_one(tmp_path):
    library = Library(tmp_path)
    for version in "12":
        library.claim(Card(name="a", version=version, url=ORIGIN)).release()
    catalogue = Catalogue(library, [])
    with pytest.raises(OptionError, match="give one of '1', '2'"):
        list_pages(catalogue, ListPages(name="a"))
    assert list_pages(catalogue, ListPages(name="a", version="2")).pages == []
