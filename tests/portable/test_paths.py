"""Paths and names, as Windows and macOS have them."""

from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest

from hivecrawl.browser import installed
from hivecrawl.core.errors import OptionError
from hivecrawl.core.urls.files import any_length, file_url, path_of
from hivecrawl.core.urls.parts import resolve
from hivecrawl.core.urls.seeds import locate, make_seed, split_urls
from hivecrawl.exports.atomic import whole_file, whole_folder
from hivecrawl.exports.names import wanted_path
from hivecrawl.handlers.files import _real_path_inside
from hivecrawl.library.policy import is_local


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # of a pure path's as_uri
@pytest.mark.parametrize(
    ("path", "url"),
    [
        (PureWindowsPath(r"C:\My Docs\é#1.md"), "file:///C:/My%20Docs/%C3%A9%231.md"),
        (PureWindowsPath("C:\\"), "file:///C:/"),
        (PureWindowsPath(r"\\server\share\a.md"), "file:////server/share/a.md"),
        (PurePosixPath("/home/a b/c\\d"), "file:///home/a%20b/c%5Cd"),
    ],
)
def test_a_path_comes_back_from_its_seed(path, url):
    assert make_seed(file_url(path)).url == url
    assert path_of(url, type(path)) == path


def test_a_link_stays_on_its_drive_or_share():
    def target(base, link):
        return str(path_of(resolve(base, link), PureWindowsPath))

    assert target("file:///D:/a/b.html", "/c.html") == r"D:\c.html"
    assert target("file:////server/share/a/b.html", "../c.html") == r"\\server\share\c.html"


@pytest.mark.parametrize("url", ["file:////other/share/a", "file:///%5Cother%5Cshare%5Ca"])
def test_another_share_is_not_even_looked_at(url):
    folders = [PureWindowsPath("C:/notes")]  # pure paths raise if the disk is asked
    assert _real_path_inside(path_of(url, PureWindowsPath), folders) is None


@pytest.mark.parametrize("typed", [r"Q:\No Such\a", "q:/no/such", r".\none", r"..\none", r"\none"])
def test_a_windows_path_is_no_url(typed, tmp_path):
    assert split_urls(typed) == [typed]
    assert is_local(typed)
    with pytest.raises(OptionError, match="there is no file or folder"):
        locate(typed, tmp_path)


@pytest.mark.parametrize(
    ("path", "long"),
    [
        (PureWindowsPath("C:/a/b"), r"\\?\C:\a\b"),
        (PureWindowsPath(r"\\server\share\a"), r"\\?\UNC\server\share\a"),
        (PureWindowsPath(r"\\?\C:\a"), r"\\?\C:\a"),
        (PurePosixPath("/a/b"), "/a/b"),
    ],
)
def test_long_paths(path, long):
    assert str(any_length(path)) == long


@pytest.mark.parametrize("name", ["NUL", "com¹", "LPT1.tar", "con .txt", "CONOUT$"])
def test_no_export_is_named_as_a_device(name):
    assert wanted_path(f"http://a.test/{name}", ".md") == f"a.test/_{name}.md"


def test_the_store_is_not_overwritten_under_another_case(tmp_path):
    (tmp_path / "crawl.sqlite").touch()
    with pytest.raises(OptionError, match="belongs to"), whole_file(tmp_path / "Crawl.SQLite"):
        pass


def test_an_export_that_finder_has_shown_is_replaced(tmp_path):
    for name in ("old.md", "new.md"):
        with whole_folder(tmp_path / "out") as folder:
            (folder / name).touch()
        (tmp_path / "out/.DS_Store").touch()
    assert [path.name for path in (tmp_path / "out").glob("*.md")] == ["new.md"]


def test_a_file_that_a_reader_has_open_for_a_moment_is_replaced(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(13, "Access is denied")] * 2, Path.replace

    def busy(draft, path):
        if refusals:
            raise refusals.pop()
        return replace(draft, path)

    monkeypatch.setattr(Path, "replace", busy)
    with whole_file(tmp_path / "out") as file:
        file.write(b"new")
    assert (refusals, (tmp_path / "out").read_bytes()) == ([], b"new")


@pytest.mark.parametrize(
    ("variable", "place"),
    [
        ("HOME", "Applications/Google Chrome.app/Contents/MacOS/Google Chrome"),
        ("PROGRAMFILES", "Google/Chrome/Application/chrome.exe"),
        ("PROGRAMFILES(X86)", "Microsoft/Edge/Application/msedge.exe"),
    ],
)
def test_chrome_is_looked_for_where_it_installs_itself(tmp_path, variable, place):
    assert tmp_path / place in map(Path, installed.usual_places({variable: str(tmp_path)}))


def test_playwrights_own_browser_is_the_last_resort(tmp_path, monkeypatch):
    pytest.importorskip("playwright")
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    monkeypatch.setattr(installed, "which", lambda name: name if str(tmp_path) in name else None)
    assert "chromium-" in installed.find_chromium(None)
