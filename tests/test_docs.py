"""The docs' `sh` and `python` examples, run from top to bottom against a site on loopback."""

import os
import re
import sys
from pathlib import Path

import pytest

from hivecrawl.cli.flags import shown
from hivecrawl.core.options.model import Options
from hivecrawl.core.version import VERSION
from tests.support.runs import ROOT, finish
from tests.support.sites import page, text

pytestmark = pytest.mark.slow

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "doc", [p for p in PAGES if EXAMPLE.search(p.read_text())], ids=lambda p: p.name
)
def test_examples_run(doc, serve, tmp_path):
    site = serve(
        {path: page(f"Example {path}", "/docs/") for path in ("/", "/article", "/docs/intro")}
    )
    site.pages["/docs/"] = page("The manual", "intro")
    site.pages["/sitemap.xml"] = text(
        f"<urlset><url><loc>{site.url}/</loc></url></urlset>", "text/xml"
    )
    env = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, code in EXAMPLE.findall(doc.read_text()):
        command = ["bash", "-e", "-o", "pipefail"] if language == "sh" else [sys.executable]
        code = code.replace("https://example.org", site.url)
        assert not re.search(r"https?://(?!127\.0\.0\.1)", code), "it would leave loopback"
        run = finish([*command, "-c", code], env=env, cwd=tmp_path)
        assert run.status == 0, f"{code}\n{run.stderr}"


def test_the_table_of_options_has_each_with_its_default():
    section = (ROOT / "docs/crawling.md").read_text().split("## Options")[1].split("\n## ")[0]
    listed = dict(re.findall(r"^\| `(\w+)` \| (?:`(.*?)` )?\|", section, re.MULTILINE))
    assert listed == {
        name: shown(field.default)
        .replace("|", r"\|")
        .replace(VERSION, "VERSION")
        .removesuffix(".0")
        if field.default is not None
        else ""
        for name, field in Options.model_fields.items()
    }


@pytest.mark.parametrize("doc", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(doc):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", doc.read_text())
    for name, anchor in re.findall(r"\]\((?!https?:)([^#)]*)#?([^)]*)\)", prose):
        target = doc.parent / name if name else doc
        assert target.is_file(), name
        headings = re.findall(r"^#+ (.*)", target.read_text() if anchor else "", re.MULTILINE)
        anchors = {
            re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
        }
        assert not anchor or anchor in anchors, f"{name}#{anchor}"
