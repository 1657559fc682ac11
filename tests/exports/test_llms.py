import html
import json

import pytest
from markdown_it import MarkdownIt

from hivecrawl.core.errors import HivecrawlError
from hivecrawl.exports.llms import write_llms


def record(path, title, markdown="Text.", **metadata):
    url = f"https://example.org/docs/{path}"
    return {"url": url, "title": title, "markdown": markdown, "metadata": metadata}


def test_the_two_files(cli, tmp_path):
    records = [
        record("", "Home", "# Welcome\n\nHello.", site="Example", description="All about it."),
        record("api/get", "Get"),
        record("faq", "FAQ"),
    ]
    run = cli("export", "llms", "-", "-o", "site", input="\n".join(map(json.dumps, records)))
    assert run.stderr == "Wrote site/llms.txt and site/llms-full.txt: 3 pages.\n"
    assert (tmp_path / "site/llms.txt").read_text() == (
        "# Example\n\n> All about it.\n\n"
        "llms-full.txt, beside this file, has the text of these pages.\n\n"
        "## Pages\n\n- [Home](https://example.org/docs/): All about it.\n"
        "- [FAQ](https://example.org/docs/faq)\n\n"
        "## api\n\n- [Get](https://example.org/docs/api/get)\n"
    )
    assert (tmp_path / "site/llms-full.txt").read_text() == (
        "# Example\n\n> All about it.\n\n"
        "---\n\nSource: [Home](https://example.org/docs/)\n\n# Welcome\n\nHello.\n\n"
        "---\n\nSource: [Get](https://example.org/docs/api/get)\n\n# Get\n\nText.\n\n"
        "---\n\nSource: [FAQ](https://example.org/docs/faq)\n\n# FAQ\n\nText.\n"
    )


def test_crawled_text_stays_text(tmp_path):
    text = "a](https://evil.example) <b>*c*</b> [d `e\\"
    odd = record("x) y", f"{text}\n## z\x1b[31m", description=text)
    write_llms([odd, {"url": "JavaScript:alert(1)", "markdown": ""}], tmp_path, "T", "S")
    tokens = MarkdownIt().parse((tmp_path / "llms.txt").read_text())
    parts = [part for token in tokens for part in token.children or []]
    assert {part.type for part in parts} == {"text", "link_open", "link_close"}
    assert [p.attrs["href"] for p in parts if p.attrs] == ["https://example.org/docs/x%29%20y"]
    assert {f"{text} ## z", f": {text}"} <= {part.content for part in parts}


@pytest.mark.parametrize("summary", [None, "All about it."])
def test_the_proposals_own_parser_reads_it(tmp_path, summary, monkeypatch):
    parser = pytest.importorskip("llms_txt.core")
    titles = ["list[int]", "a ] b \\", "Plain"]
    records = [record(f"Tide_({n})", title) for n, title in enumerate(titles)]
    write_llms([*records, {"url": "urn:x", "markdown": "No link."}], tmp_path, "Site", summary)
    text = (tmp_path / "llms.txt").read_text()
    parsed = parser.parse_llms_file(text)
    assert (parsed.title, parsed.summary) == ("Site", summary)
    links = parsed.sections["Pages"]
    assert [html.unescape(link.title).replace("\\\\", "\\") for link in links] == titles
    assert [link.url.rpartition("/")[2] for link in links] == [f"Tide_%28{n}%29" for n in range(3)]
    monkeypatch.setattr(parser, "get_doc_content", lambda url: "Fetched.")
    assert parser.create_ctx(text, n_workers=0).count("Fetched.") == 3
    assert "No link." in (tmp_path / "llms-full.txt").read_text()


def test_an_empty_or_bad_input_keeps_the_earlier_files(tmp_path):
    def broken():
        yield record("b", "B")
        raise HivecrawlError("line 2")

    write_llms([record("a", "A")], tmp_path)
    before = {path: path.read_text() for path in tmp_path.iterdir()}
    for records in ([], broken()):
        with pytest.raises(HivecrawlError):
            write_llms(records, tmp_path)
    assert {path: path.read_text() for path in tmp_path.iterdir()} == before
