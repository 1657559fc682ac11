"""The decisions behind `login`, and what may set it."""

import pytest

from hivecrawl import OptionError
from hivecrawl.core.cookies import Cookie
from hivecrawl.core.options.model import PASSWORD_VARIABLE, make_options
from hivecrawl.core.policy.account_keys import session_masks, without_account_keys
from hivecrawl.core.policy.logins import Shown, session_page, sign_in_refusal
from hivecrawl.core.policy.trust import Trust
from hivecrawl.core.urls.seeds import make_seed
from hivecrawl.crawling.context import RequestContext
from hivecrawl.crawling.plan import make_plan
from hivecrawl.extraction.html.sign_in_pages import SignInPage
from hivecrawl.library.policy import Policy
from hivecrawl.source.web_crawl import WebCrawlSource
from hivecrawl.store.folder import write_config

URL = "https://example.org/account/in"
PASS = "<input type=password name=p>"


def read(html, content_type="text/html"):
    return SignInPage(html.encode(), URL, content_type)


def trust(seed="http://example.org/", **given):
    made = Trust(make_options(given))
    made.add_typed(make_seed(seed))
    return made


@pytest.mark.parametrize(
    ("html", "body"),
    [
        (f"<form><input type=hidden name=t value='a+\\'><input name=u>{PASS}", "t=a%2B%5C&u=U&p=P"),
        (f"<form>{PASS}<button name=go value=1></button><input type=submit name=b>", "p=P&go=1"),
        (f"<form><input type=email name=e><input name=trap>{PASS}", "e=U&trap=&p=P"),
        (
            f"<form>{PASS}<input type=checkbox name=a><input type=checkbox name=b checked>",
            "p=P&b=on",
        ),
        (f"<form>{PASS}<select name=s><option>x<option selected value=y>z</select>", "p=P&s=y"),
        (f"<form>{PASS}<input name=d disabled><input type=image name=i>", "p=P&i.x=0&i.y=0"),
        (f"<table><form><tr><td><input name=u><td>{PASS}</tr></form></table>", "u=U&p=P"),
        (f"<input name=u form=f><form id=f>{PASS}</form><input name=q>", "u=U&p=P"),
        (
            f"<form><input name=e>{PASS}<button>Register</button></form>"
            f"<form action=/login-or-register><input name=u>{PASS}<button>Log in</button></form>",
            "u=U&p=P",
        ),
    ],
)
def test_a_form_is_filled_as_a_browser_sends_it(html, body):
    assert read(html).form.filled("U", "P").decode() == body


def test_a_form_has_its_pages_encoding_and_its_buttons_target():
    html = f"<base href=/b/><form action=x>{PASS}<button formaction=y formmethod=POST>"
    form = read(html, "text/html; charset=iso-8859-1").form
    assert (form.action, form.is_posted) == ("https://example.org/b/y", True)
    assert form.filled(None, "é") == b"p=%E9"


@pytest.mark.parametrize(
    "html", [f"<form>{PASS}{PASS}</form>", f"<form>{PASS}<button>Sign up</button>", PASS]
)
def test_a_form_that_sets_a_password_is_not_sent(html):
    assert read(html).form is None


@pytest.mark.parametrize(
    ("html", "paths"),
    [
        ("<a href='/index.php?title=Special:UserLogout'>Log out</a>", {"/index.php"}),
        ("<form method=post action=/accounts/logout/><button>x</button>", {"/accounts/logout/"}),
        ("<button>Sign out</button>", {""}),
        ("<a href=/docs/logout>Log out</a><a href=#logout>Log out</a>", set()),
    ],
)
def test_ways_to_sign_out(html, paths):
    assert read(html).sign_outs == paths


def test_a_link_that_strangers_get_too_shows_no_session():
    link, none = frozenset(["/logout"]), frozenset()
    offers, lacks = Shown(link, False, True), Shown(none, False, True)
    assert session_page(URL, offers, offers, none) is None
    assert session_page(URL, offers, lacks, link) is None
    assert not session_page(URL, offers, lacks, none).shows_session(lacks)


def test_the_sites_message_is_what_the_form_lacked():
    form = "<p class=error>Scripts are off.</p><p>Welcome</p>"
    assert read(f"{form}<p>Try later.<p class=error>Wrong.").message(read(form)) == "Wrong."
    assert read(f"{form}<p>Try later.").message(read(form)) == "Try later."


def test_sign_ins_are_bounded_but_a_long_run_may_have_many():
    assert "10 sign-ins" in sign_in_refusal(range(10), 0, 10)
    assert sign_in_refusal(range(0, 30_000, 300), 1, 30_000) is None


def test_the_account_goes_to_typed_sites_and_stands_for_its_sessions():
    signed_in = trust(login="https://sso.example.org/in", login_user="ada", login_password="one")
    yes = ["http://example.org/a", "https://www.example.org/", "https://sso.example.org/"]
    no = ["http://sso.example.org/", "http://example.org:81/", "http://a.example.org/"]
    assert [url for url in yes + no if signed_in.secrets_for(url)] == yes
    identity = signed_in.secrets_for(yes[0])
    assert identity == trust(cookies="any.txt", login_user="ada").secrets_for(yes[0])
    assert identity != trust(login=URL, login_user="bob").secrets_for(yes[0])


def test_a_cookie_that_is_no_session_stays_in_the_page():
    values = {"workspace": "8c1f0e4d92ab7356c8e1", "sid": "en-GB", "PHPSESSID": "9f2c41d07be85a63"}
    masks = session_masks([Cookie(n, v, "example.org", "/") for n, v in values.items()], "admin")
    body = " ".join([*values.values(), "admin"]).encode()
    masked = without_account_keys(body, URL, "text/html", masks)
    assert masked == b"8c1f0e4d92ab7356c8e1 en-GB hivecrawl-secret-0 admin"


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"login": URL}, PASSWORD_VARIABLE),
        ({"login_user": "ada"}, "login_user needs login"),
        ({"login": "https://ada:madeup@example.org/"}, "no password or token"),
        ({"login": URL, "login_password": ["madeup"]}, "valid string"),
        ({"cookies": "sid=madeup"}, "cookies names a file"),
    ],
)
def test_a_mistake_is_named_without_its_secret(given, words):
    with pytest.raises(OptionError, match=words) as error:
        options = make_plan({"url": URL, **given}).options
        RequestContext(options, Trust(options))
    assert "madeup" not in str(error.value)


def test_a_given_password_wins_and_none_is_saved(monkeypatch):
    monkeypatch.setenv(PASSWORD_VARIABLE, "madeup\n")
    assert make_plan({"url": URL}).options.login_password is None
    assert make_plan({"url": URL, "login": URL}).options.login_password == "madeup"
    plan = make_plan({"url": URL, "login": URL, "login_password": "none"})
    assert plan.options.login_password == "none"
    assert "login_password" not in repr((plan.given, plan.terms))


def test_a_servers_caller_gets_none_of_the_operators_credentials(monkeypatch, tmp_path):
    monkeypatch.setenv(PASSWORD_VARIABLE, "madeup")
    source = WebCrawlSource(Policy())
    for name in ("login", "login_user", "login_password", "cookies"):
        for spelling in (name, f"crawl-{name.replace('_', '-')}"):
            with pytest.raises(OptionError, match="unknown parameter"):
                source.crawler(URL, {spelling: URL})
    write_config(tmp_path, {"url": [URL], "login": URL, "login_user": "a", "cookies": "c.txt"})
    asked = source.crawler("https://other.org/", {}).project(tmp_path).options
    options = make_plan(asked.model_dump(exclude_unset=True)).options
    source.close()
    assert (options.login, options.login_password, options.cookies) == (None, None, None)
