from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hivecrawl import OptionError
from hivecrawl.core.urls.seed_files import read_seed_file
from hivecrawl.core.urls.seeds import expand_seeds, locate, make_seed, split_urls

URLS = ["https://a.org/x,y", "https://b.net/"]
NOWHERE = Path("/nonexistent")


def urls_in(data, name="seeds.txt"):
    entries = read_seed_file(data if isinstance(data, bytes) else data.encode(), name, NOWHERE)
    return [seed.url for seed in expand_seeds(entries)]


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("example.org", "https://example.org/"),
        ("localhost:8080/x#top", "https://localhost:8080/x"),
        ("HTTP://Bücher.example/a b", "http://xn--bcher-kva.example/a%20b"),
        ("me:secret@a.org/", "https://a.org/"),
        ("[::1]:8080", "https://[::1]:8080/"),
    ],
)
def test_a_typed_url(typed, url):
    assert make_seed(typed).url == url


@pytest.mark.parametrize(
    "typed",
    ["word", "ftp://me:secret@a.org/", "http://me:secret@/", "http://me:a#secret@b/", "3.14"],
)
def test_what_is_no_url_is_refused_without_its_password(typed):
    with pytest.raises(OptionError) as error:
        make_seed(typed)
    assert "secret" not in str(error.value)


@pytest.mark.parametrize(
    ("text", "urls"),
    [
        ("a.org,b.org", ["a.org", "b.org"]),
        ("http://a.org/x http://b.org/y", ["http://a.org/x", "http://b.org/y"]),
        ("http://a.org/x,http://b.org/y", ["http://a.org/x", "http://b.org/y"]),
        ("a.org/x, b.org", ["a.org/x", "b.org"]),
        ("http://a.org/Washington,_D.C.", ["http://a.org/Washington,_D.C."]),
        ("http://a.org/?u=1,http://b.org/", ["http://a.org/?u=1,http://b.org/"]),
        ("http://me:a,b,c@a.org/ me:d@b.org/", ["http://me:a,b,c@a.org/", "me:d@b.org/"]),
        ("a.org/{x,y|z}", ["a.org/{x,y|z}"]),
        ("my notes/page one.html", ["my notes/page one.html"]),
    ],
)
def test_several_urls_in_one_argument(text, urls):
    assert split_urls(text) == urls


def test_a_site_is_not_mistaken_for_a_folder_of_its_name(tmp_path):
    for name in ("example.org", "docs"):
        (tmp_path / name).mkdir()
    (tmp_path / "notes.md").touch()
    assert locate("example.org", tmp_path) == "example.org"
    assert locate("./example.org", tmp_path) == f"{tmp_path.as_uri()}/example.org/"
    assert locate("docs", tmp_path) == f"{tmp_path.as_uri()}/docs/"
    assert locate(f"{tmp_path.as_uri()}/docs", tmp_path) == f"{tmp_path.as_uri()}/docs/"
    assert locate("notes.md", tmp_path) == f"{tmp_path.as_uri()}/notes.md"
    with pytest.raises(OptionError, match="no file or folder"):
        locate("missing.html", tmp_path)


@pytest.mark.parametrize(
    "data",
    [
        "https://a.org/x,y\nhttps://b.net/",
        "\ufeff# seeds, by url\r\n\r\n  https://a.org/x,y  \r\nb.net\r\n",
        "https://a.org/x,y\rb.net\r",
        "https://a.org/x,y # the first\nb.net and some words, too\n",
        "1. https://a.org/x,y\n- <https://b.net/>\n",
        '"https://a.org/x,y",\n"https://b.net/"\n',
        "[A](https://a.org/x,y)\n[B](https://b.net/)\n",
        "https://a.org/x,y\tA\nb.net\tB\n",
        "https://a.org/x,y\u00a0\nb.net\n".encode("utf-16"),
        "# café\nhttps://a.org/x,y\nb.net\n".encode("cp1252"),
        'url\n"https://a.org/x,y"\nb.net\n',
        "```\nhttps://a.org/x,y\nb.net\n```\n",
        "https://a.org/x,y,https://b.net/\n",
        "URL\nhttps://a.org/x,y\nb.net\n",
        'Name,URL\nA,"https://a.org/x,y"\n"B, the\nsecond",b.net\n,\n',
        "sep=;\nName;Page URL\nA;https://a.org/x,y\nB;b.net\n",
        "Our sites;\n;\nNom;Adresse\nA;https://a.org/x,y\nB;b.net\n",
        'Link text,Owner,URL\nc.com,d@e.org,"https://a.org/x,y"\nB,f@e.org,b.net\n',
    ],
)
def test_seed_files_as_people_save_them(data):
    assert urls_in(data) == URLS


def test_a_csv_file_needs_no_header():
    assert urls_in('A,"https://a.org/x,y",1\nB,b.net,2\n', "export.csv") == URLS


@pytest.mark.parametrize(
    ("data", "named"),
    [
        ("a.org\nnonsense\nb.net\na.org/{3-1}\n", ["line 2", "line 4"]),
        ('a.org\n""\n<>\n', ["line 2", "line 3"]),
        ("name,url\nA,htp//typo\nB,b.net\n", ["line 2"]),
        ("Nom;Adresse\nA;htp//typo\nB;b.net\n", ["line 2"]),
        ("nonsense here\na.org\n", ["line 1"]),
        ("broken link\na.org\n", ["line 1"]),
        ("name,url\nA,a.org\nB,\n", ["line 3"]),
        ("a.org\n+http://(org a\nftp://a.org/\n", ["line 3"]),
        (b"PK\x03\x04\x00\x00", ["save a spreadsheet as CSV"]),
    ],
)
def test_a_line_that_cannot_be_read_is_named(data, named):
    with pytest.raises(OptionError) as error:
        urls_in(data)
    assert all(words in str(error.value) for words in named)


PIECES = [*',;\t\n\r"#+ (){}|<>~/\ufeff', "url", "a.org", "http://", "x", "1-2"]


@given(st.lists(st.sampled_from(PIECES), max_size=20), st.sampled_from(["s.txt", "s.csv"]))
def test_any_file_is_read_or_refused(pieces, name):
    with suppress(OptionError):
        entries = read_seed_file("".join(pieces).encode(), name, NOWHERE)
        seeds = expand_seeds(entry for entry in entries if entry[0] != "+")
        assert all(seed.url.startswith(("http", "file:")) for seed in seeds)
