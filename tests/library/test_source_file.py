"""The file that `sync` reads."""

import pytest

from hivecrawl.core.errors import OptionError
from hivecrawl.core.options.model import make_options
from hivecrawl.library.source_file import read_source_file

HEAD = "library: kb\nsources:\n  a:\n    url: https://example.org/\n"
SECRET = 's3cret: "x" #y'


def read(tmp_path, text, only=(), encoding="utf-8"):
    (tmp_path / "hivecrawl.yml").write_bytes(text.encode(encoding))
    return read_source_file(tmp_path / "hivecrawl.yml", {"TOKEN": SECRET, "EMPTY": ""}, only)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_defaults_variables_anchors_and_short_forms(tmp_path, encoding):
    (tmp_path / "notes").mkdir()
    text = """
library: ${EMPTY:-kb}
x-manual: &manual {preset: docs, max-pages: 7}
defaults: {delay_ms: 0, max_pages: 5}
sources:
  no:
    <<: *manual
    url: https://example.org/docs/
    version: 1.10
    max_depth:
    robots: off
    exclude: ['\\.pdf$', '$${x}']
    headers:
      Authorization: Bearer ${TOKEN}
  café: ./notes
""".replace("\n", "\r\n")
    found = read(tmp_path, text, encoding=encoding)
    manual, notes = found.sources
    assert found.library == tmp_path / "kb"
    assert (manual.name, manual.version, notes.name) == ("no", "1.10", "café")
    options = make_options(manual.options)
    assert (options.delay_ms, options.max_pages, options.max_depth) == (0, 7, None)
    assert (options.robots, options.exclude) == (False, (r"\.pdf$", "${x}"))
    assert options.header_values == {"Authorization": f"Bearer {SECRET}"}
    assert notes.options == {"headers": (), "delay_ms": "0", "max_pages": "5", "url": "./notes"}


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("", 1, "it is empty"),
        ("- a", 1, "must have the keys"),
        ("sources: {a: example.org}", 1, "name the library's folder"),
        ("library: kb\nsources:\n", 2, "must hold names"),
        ("library: kb\nsources:\n  - url: example.org", 3, "must hold names"),
        (HEAD + "default: {}", 5, "did you mean defaults?"),
        (HEAD + "    max_page: 3", 5, "did you mean max_pages?"),
        (HEAD + "    max_pages: many", 5, "max_pages='many'"),
        (HEAD + "defaults:\n  scope: far", 6, "scope='far'"),
        (HEAD + "    url: example.com", 5, "url is here twice"),
        (HEAD + "  A: example.com", 5, "names ignore case"),
        (HEAD + "  ../b: example.com", 5, "cannot be a name"),
        (HEAD + "  b:\n    preset: docs", 5, "b needs a url"),
        (HEAD + "  b: ftp://example.org/", 5, "neither http(s) nor"),
        (HEAD + "  b: ./missing", 5, "there is no file or folder"),
        (HEAD + "    login_password: s3cret", 5, "must come from a variable"),
        (HEAD + "    project: here", 5, "project cannot be set"),
        (HEAD + "    user_agent: ${UNSET}", 5, "the variable UNSET is not set"),
        (HEAD + "    user_agent: ${a b}", 5, "write a variable as"),
        (HEAD + "    max_pages: ${TOKEN}", 5, "max_pages='${TOKEN}'"),
        (HEAD + "    headers: {A: ${TOKEN}}", 5, "in quotes"),
        (HEAD + "    headers: 'A: s3cret' x", 5, "not YAML"),
        (HEAD + "\tscope: host", 5, "indent with spaces"),
        (HEAD + "    exclude: &x [*x]", 5, "nests too deep"),
        (HEAD + "# \x01", 5, "control character"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, text, line, words):
    with pytest.raises(OptionError) as raised:
        read(tmp_path, text)
    told = str(raised.value)
    assert f"hivecrawl.yml, line {line}: " in told and words in told
    assert told.count(", line ") == 1 and "s3cret" not in told


def test_only_the_chosen_sources_need_their_variables(tmp_path):
    text = HEAD + "  wiki: ${UNSET}\n"
    found = read(tmp_path, text, ["A"])
    assert ([source.name for source in found.sources], len(found.keys)) == (["a"], 2)
    with pytest.raises(OptionError, match="has no source 'wik'; did you mean wiki"):
        read(tmp_path, text, ["wik"])
