"""Advice is applied exactly as it is printed, and the page must then arrive."""

import json
import shlex
import subprocess
from unittest.mock import patch
from urllib.parse import parse_qsl, quote

import pytest
from typer.main import get_command

from hivecrawl import Crawler, Project
from hivecrawl.cli.main import app
from hivecrawl.cli.status_text import status_lines, why_lines
from hivecrawl.core.advice import COMMAND, LIBRARY, SCRAPYD, SPIDER, Advice, Note
from hivecrawl.core.options.model import make_options
from hivecrawl.core.policy.common_fixes import literal
from hivecrawl.core.policy.fixes import FIXES
from hivecrawl.library.policy import Policy
from hivecrawl.source.parameters import Parameters, options_from
from hivecrawl.store.run_outcome import outcome_of
from hivecrawl.store.skip_reasons import SkipReasons, every_entry
from tests.support.simulated import ORIGIN, Simulation
from tests.support.sites import Reply, page, redirect, text

HIVECRAWL = get_command(app)
ELSEWHERE = "http://b.test/x"
NOFOLLOW = '<meta name="robots" content="nofollow">'
NOINDEX = '<meta name="robots" content="noindex">'
HOSTILE = "/a/a/a/a/a/a/a/a/it's$(id);x&y"


def menu(*links):
    return "<nav>" + "".join(f'<a href="{link}">Menu</a>' for link in links) + "</nav>"


def given_by(words):
    """The options that the command makes of these words."""
    with patch("hivecrawl.cli.crawl.show_plan") as show:
        HIVECRAWL.main(["crawl", "--dry-run", *words], standalone_mode=False)
    return show.call_args.args[0]


def printed_flags(why):
    command = shlex.split(why_lines(why, "my project")[-1])
    assert command[:5] == ["Run:", "hivecrawl", "crawl", "-p", "my project"]
    return command[5:]


@pytest.fixture
def site(tmp_path):
    return Simulation(tmp_path / "project")


@pytest.mark.parametrize(
    ("target", "place", "options", "rules"),
    [
        ("/x", "menu", {}, ["not in content"]),
        (ELSEWHERE, "text", {}, ["out of scope"]),
        (ELSEWHERE, "menu", {"accept": "c.test"}, ["not in content", "out of scope"]),
        (
            "/x",
            "menu",
            {"url": f"{ORIGIN}/d/", "scope": "path"},
            ["not in content", "out of scope"],
        ),
        (ELSEWHERE, "text", {"exclude": ["x$", "b.t", "it's"]}, ["excluded", "out of scope"]),
        ("/x", "text", {"max_depth": 0}, ["max_depth"]),
        ("/x", "text", {"max_pages": 1}, ["max_pages"]),
        ("/x", "text", {"link_pattern": "y", "max_depth": 0}, ["link_pattern", "max_depth"]),
        ("/search?q=x", "menu", {"views": "skip"}, ["not in content", "view of a page"]),
        ("/x", "menu", {"follow_only": "x$"}, ["not in content", "followed only"]),
        ("/x.csv", "menu", {}, ["not in content", "not text"]),
        ("/x", "nofollow menu", {}, ["nofollow", "not in content"]),
        ("/x", "nofollow text", {}, ["nofollow"]),
        ("/noindex", "text", {}, ["noindex"]),
        ("/_modules/x", "text", {"preset": "docs"}, ["source or view of a manual"]),
        (HOSTILE, "text", {"max_depth": 0, "exclude": "id"}, ["trap", "excluded", "max_depth"]),
        ("/x", "nowhere", {"exclude": "x$"}, ["not seen", "excluded"]),
        (
            ELSEWHERE,
            "menu",
            {"exclude": "x$", "link_pattern": "y", "max_depth": 0, "max_pages": 1},
            [
                "not in content",
                "excluded",
                "link_pattern",
                "out of scope",
                "max_depth",
                "max_pages",
            ],
        ),
    ],
)
def test_the_advice_of_why_brings_the_page(site, target, place, options, rules):
    url = target if "://" in target else ORIGIN + target
    site.pages["/"] = site.pages["/d/"] = page(
        "Start",
        *[target] * ("text" in place),
        menu=menu(target, "/") if "menu" in place else "",
        head=NOFOLLOW * ("nofollow" in place),
    )
    site.pages[target] = page("Target", menu="", head=NOINDEX * (target == "/noindex"))
    site.pages["/x.csv"] = text("name,tide\nDover,high\n", "text/csv")
    assert target not in site.crawl(**options).paths
    why = Project(site.project).why(url)
    assert [reason.cause for reason in why.obstacles] == rules
    before = {document.url for document in Project(site.project).documents()}
    assert target in site.crawl(**options | given_by(printed_flags(why))).paths
    assert before <= {document.url for document in Project(site.project).documents()}


@pytest.mark.parametrize(
    ("target", "head", "options", "rules"),
    [
        ("/x?action=delete", NOFOLLOW, {}, ["nofollow", "acts on the site"]),
        ("/a/a/a/a/a?action=delete", "", {}, ["trap", "acts on the site"]),
        ("/posts/7/delete", NOFOLLOW, {"headers": "Cookie: a=1"}, ["nofollow", "acts on the site"]),
        ("/posts/7/delete", NOFOLLOW, {}, ["nofollow"]),
    ],
)
def test_why_names_the_rule_on_acting_behind_another(site, target, head, options, rules):
    site.pages["/"] = page("Start", target, menu="", head=head)
    site.crawl(**options)
    assert [
        reason.cause for reason in Project(site.project).why(ORIGIN + target).obstacles
    ] == rules


SETTINGS = [
    *dict.fromkeys(a[1:3] for a in FIXES.values() if a.option not in (None, "debug", "url")),
    ("exclude", ()),
    ("exclude", ('["x]',)),
    ("exclude", ("--a b", "it's $(id) `id` & 100%+")),
    ("accept", ("http://a$b'c.test",)),
]


def shell_words(line):
    done = subprocess.run(["sh", "-c", f"printf '%s\\n' {line}"], capture_output=True, text=True)
    return done.stdout.splitlines()


@pytest.mark.parametrize(("option", "value"), SETTINGS)
def test_each_way_in_reads_its_spelling(option, value):
    wanted = make_options({option: value})
    assert make_options(given_by(shell_words(COMMAND.setting(option, value)))) == wanted
    flag, pair = shell_words(SPIDER.setting(option, value))
    assert flag == "-a" and make_options(dict([pair.split("=", 1)])) == wanted
    flag, pair = shell_words(SCRAPYD.setting(option, value))
    body = pair if flag == "-d" else f"{option}={quote(pair.partition('=')[2])}"
    assert make_options(dict(parse_qsl(body))) == wanted
    built = eval(f"Crawler(){LIBRARY.setting(option, value)}", {"Crawler": Crawler})
    assert built.options == wanted


def test_a_caller_is_told_only_what_it_may_set():
    caller, trusted = Parameters(Policy(), 25), Parameters(Policy(allow_no_robots=True), 200)
    name, value = caller.setting("links", "all").split("=")
    assert options_from({name: json.loads(value)}) == {"links": "all"}
    assert caller.setting("max_pages", None) == "crawl-pages=200"
    assert trusted.setting("robots_tags", False) == "crawl-robots=false"
    assert caller.setting("robots", False) is trusted.setting("max_pages", None) is None


def test_a_crawled_url_is_advised_as_one_seed():
    url = "http://a.test/x,http://b.test/?q={1-9}"
    assert make_options({"url": literal(url)}).url == (
        "http://a.test/x%2Chttp://b.test/?q=%7B1-9%7D",
    )


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"exclude": "1$", "link_pattern": "d", "views": "skip"},
        {"accept": "b.test/d", "max_pages": 1},
    ],
)
def test_an_answer_does_not_depend_on_earlier_questions(site, options):
    paths = ("/1", "/2", "/d/1", "/d/2", "/d/3.pdf", "/d/2?action=edit")
    links = [origin + path for origin in (ORIGIN, "http://b.test") for path in paths]
    site.pages["/"] = page("Start", *(f"{link}2" for link in links), menu=menu(*links))
    site.crawl(max_depth=0, **options)
    together = site.read(lambda c: map(SkipReasons(c).of, every_entry(c)))
    assert together == site.read(lambda c: (SkipReasons(c).of(e) for e in list(every_entry(c))))
    assert len(set(together)) > 4


def test_a_note_is_stored_without_its_spelling():
    note = Note("a fact", (Advice("helps", "exclude", ("a", "b")),))
    assert Note.unpacked(note.packed()) == note
    assert Note.unpacked("an older failure") == Note("an older failure")


def test_robots_txt_is_named_with_or_without_a_project(serve, cli, tmp_path):
    web = serve({"/robots.txt": text("User-agent: *\nDisallow: /shut"), "/shut": page("Shut")})
    web.pages["/"] = page("Start", menu=menu("/shut", "/"))
    words = ["crawl", web.url, "--delay-ms", 0, "-o", "out.jsonl"]
    said = cli(*words).stderr
    assert "For 1 (not in content, robots.txt): --links all follows menus too; --no-robots" in said
    assert "--preset" not in said
    assert "/shut" in cli(*words, "--links", "all", "--no-robots").paths


def test_no_preset_is_advised_for_links_that_are_out_of_scope(site):
    site.pages["/"] = page("Start", menu=menu(ELSEWHERE, "http://b.test/y", "http://c.test/"))
    site.crawl(max_depth=2)
    status = Project(site.project).status()
    assert not status.tally.is_lifted_by_a_preset("not in content")
    assert (
        "  For 2 (not in content, out of scope): --links all follows menus too;"
        " --accept http://b.test takes that host too."
    ) in status_lines(status)
    keys = site.read(lambda c: map(SkipReasons(c).alike, every_entry(c)))
    assert len(keys) == 4 and len(set(keys)) == 3


@pytest.mark.parametrize("answer", [Reply(status=401), redirect("http://sso.test/login?to=x")])
def test_a_closed_page_names_headers(site, answer):
    site.pages = {"/": page("Start", "/x", menu=""), "/x": answer}
    site.crawl()
    project = Project(site.project)
    for lines in (why_lines(project.why(f"{ORIGIN}/x"), "p"), status_lines(project.status())):
        assert "--headers" in "".join(lines) and "--accept" not in "".join(lines)


@pytest.mark.parametrize("answer", [Reply(status=401), Reply(status=403)])
def test_no_cookie_is_advised_to_someone_who_gave_one(serve, cli, answer):
    web = serve({"/": page("Start", "/x", "/y", menu=""), "/x": answer, "/y": page("Open")})
    said = cli("crawl", web.url, "--delay-ms", 0, "-p", "p", "-H", "Cookie: a=1", "-o", "o.jsonl")
    assert "--headers" not in said.stderr and "your credentials did not open it" in said.stderr


def test_with_no_limit_on_depth_only_a_related_host_is_advised_whole(site):
    cited = [f"http://wikipedia.test/wiki/{name}" for name in "ABC"]
    own = ORIGIN.replace("://", "://blog.") + "/post"
    site.pages["/"] = page("Start", *cited, own, menu="")
    site.crawl(max_depth=None)
    project = Project(site.project)
    assert printed_flags(project.why(cited[0])) == ["--accept", cited[0]]
    assert printed_flags(project.why(own)) == ["--accept", own.removesuffix("/post")]
    assert "wikipedia" not in "".join(status_lines(project.status()))


def test_nothing_is_advised_for_a_page_that_says_not_found(site):
    lost = "<title>Page not found</title><h1>Page not found</h1>"
    site.pages = {"/": page("Start", "/x", menu=""), "/x": lost}
    site.crawl()
    (reason,) = Project(site.project).why(f"{ORIGIN}/x").obstacles
    assert (reason.cause, reason.advice) == ("says not found", ())


@pytest.mark.parametrize(
    "options", [("--preset", "docs"), ("--preset", "site"), ("--preset", "docs", "--max-pages", 2)]
)
def test_a_guessed_sitemap_is_not_counted(serve, cli, options):
    web = serve({"/docs/": page("Start", "a", menu=""), "/docs/a": page("First", menu="")})
    said = cli("crawl", f"{web.url}/docs/", "--delay-ms", 0, "-p", "p", "-o", "o.jsonl", *options)
    assert "2 documents, 0 failed, 0 skipped." in said.stderr and "waiting" not in said.stderr
    assert "Complete" in cli("status", "-p", "p").stdout


def destination_of(site):
    return site.read(lambda connection: [outcome_of(connection)])[0]


def test_what_ended_each_run(web):
    names = [f"/p{number}" for number in range(8)]
    web.pages = {name: page(name, menu="") for name in names}
    web.pages["/"] = page("Start", *names, menu="")
    web.crawl(kill_after=2)
    assert destination_of(web).kind in ("interrupted", "running")
    web.crawl()
    assert (destination_of(web).kind, destination_of(web).added) == ("complete", 9)

    web.pages |= {"/p0": page("New", menu=""), "/p1": Reply(status=404)}
    web.crawl(max_pages=3)
    project = Project(web.project, web.database)
    lines, record = status_lines(project.status()), project.status().record()
    assert lines[1:3] == [
        "Ended by max_pages=3, with 5 URLs not fetched.",
        "Since run 1: 0 added, 1 changed, 1 removed.",
    ]
    assert "The project still holds 5 more pages from an earlier run." in lines
    assert (record["state"], record["ended_by"], record["kept"]) == ("finished", "max_pages", 5)
    told = why_lines(project.why(f"{ORIGIN}/p7"), "p")
    assert "Run 1 wrote it; the project still holds it." in told

    web.crawl(max_pages=None, max_depth=0)
    assert destination_of(web).cuts == (("max_depth", 0, 8),)

    web.pages |= dict.fromkeys(names, Reply(status=401))
    failure = web.crawl().failure
    assert ".headers(" in failure and ".max_loss(1)" in failure
    end = destination_of(web)
    assert (
        end.kind == "failed" and "--headers" in end.sentence() and "--max-loss 1" in end.sentence()
    )


def test_a_default_sitemap_that_was_once_read_is_no_guess(serve, cli):
    web = serve({"/": page("Start", menu=""), "/lone": page("Lone", menu="")})
    entry = f"<urlset><url><loc>{web.url}/lone</loc></url></urlset>"
    web.pages["/sitemap.xml"] = text(entry, "text/xml")
    words = ("crawl", web.url, "--preset", "site", "--delay-ms", 0, "-p", "p", "-o", "out.jsonl")
    assert "/lone" in cli(*words).paths
    web.pages["/sitemap.xml"] = page("Something else", menu="")
    assert "/sitemap.xml" in cli(*words).stderr
    assert f"{web.url}/lone" in cli("export", "jsonl", "-p", "p", "-o", "-").stdout
