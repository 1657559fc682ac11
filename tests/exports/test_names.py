import pytest
from hypothesis import given
from hypothesis import strategies as st

from hivecrawl.core.urls.parts import resolve
from hivecrawl.core.visits import HttpResponse
from hivecrawl.exports.mirror.file_names import REGISTER_FILE, extension_for, open_register
from hivecrawl.exports.names import Names, wanted_path


def wanted(url, content_type="text/html", disposition=None, body=b""):
    pairs = [("Content-Type", content_type), ("Content-Disposition", disposition)]
    response = HttpResponse(200, [pair for pair in pairs if pair[1]], body, 0, [])
    return wanted_path(url, extension_for(url, response))


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["http://h/"], "h/index.html"),
        (["http://h:81/a/"], "h_81/a/index.html"),
        (["http://h/a.php?id=3"], "h/a.php@id=3.html"),
        (["http://h/caf%C3%A9.HTM"], "h/café.HTM"),
        (["http://h/s.css?v=1", "text/css"], "h/s@v=1.css"),
        (["http://h/photo", "image/jpeg"], "h/photo.jpg"),
        (["http://h/a.tar.gz", "application/octet-stream"], "h/a.tar.gz"),
        (["http://h/a.py", "text/plain"], "h/a.py"),
        (["http://h/a.html", "text/plain"], "h/a.html.txt"),
        (["http://h/a", None, None, b"<html>"], "h/a.html"),
        (["http://h/get", "application/octet-stream", 'inline; filename="../x.PDF"'], "h/get.pdf"),
        (["http://h/get", "text/plain", "attachment; filename*=UTF-8''%C3%A9.csv"], "h/get.csv"),
        (["http://h/get", "image/png", "attachment; filename=a./../b"], "h/get.png"),
        (["http://h/..%2F..%2Fa//.git/nul"], "h/_._.._a/_/_git/_nul.html"),
        (["file:///srv/a.html"], "file/srv/a.html"),
    ],
)
def test_wanted_path(arguments, expected):
    assert wanted(*arguments) == expected


PIECES = ["/", "/", "a", "A", ".", ".html", ".meta", "?", "%2F", "%2e", "%00", "%ff", "%5C", "%20"]
PIECES += ["é", "e\u0301", "é" * 150, "/b" * 300]
URLS = st.lists(st.sampled_from(PIECES), max_size=6).map(lambda p: "http://h/" + "".join(p))


@given(st.lists(st.tuples(URLS, st.sampled_from(["text/html", "x/y"])), max_size=12))
def test_names_are_safe_and_never_clash(files):
    names, paths = Names(".meta"), []
    for text, content_type in files:
        url = resolve(text, text)
        path = names.claim(wanted(url, content_type), url)
        paths += [path.lower(), f"{path.lower()}.meta"]
    assert len(set(paths)) == len(paths)
    for path in paths:
        assert len(path.encode()) < 900
        assert all(0 < len(p.encode()) <= 255 and p[0] != "." for p in path.split("/"))
        assert not any(other.startswith(f"{path}/") for other in paths)


def test_no_host_takes_a_file_of_the_project(tmp_path):
    with open_register(tmp_path) as register:
        for host in ("crawl.sqlite", "crawl.sqlite-wal", ".lock", ".."):
            url = f"http://{host}/"
            folder = register.path_for(url, wanted(url)).split("/")[0]
            assert folder != host and not folder.startswith(".")


def test_names_outlast_a_torn_register(tmp_path):
    with open_register(tmp_path) as register:
        assert register.path_for("first", "h/a") == "h/a"
    with (tmp_path / REGISTER_FILE).open("a") as file:
        file.write('["torn", "h')
    with open_register(tmp_path) as register:
        second = register.path_for("second", "h/A")
    with open_register(tmp_path) as register:
        assert register.path_for("third", "h/A") != second
        assert register.path_for("second", "h/A") == second != "h/A"
