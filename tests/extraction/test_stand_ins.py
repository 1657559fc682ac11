import pytest

from hivecrawl.core.pages import Choice
from hivecrawl.core.reasons import Cause
from hivecrawl.extraction.html.read import read_html

LOGIN = '<form><input name="user"><input type="password" name="p"><button>OK</button></form>'
ACCEPT = "<form><button>Accept all</button><button>Reject all</button></form>"
CAPTCHA = '<div class="g-recaptcha"></div>'
SHORT = "<p>The hall opens at nine on weekdays.</p>"
LONG = "<p>" + "A server answers so when it has nothing at the address that was asked for. " * 12


def html(heading, body="", side="", head=""):
    main = f"<main>{f'<h1>{heading}</h1>' if heading else ''}{body}</main>"
    return f"<html><head><title>{heading} | Alder</title>{head}</head><body>{main}{side}"


def read(text, path="/a/b", **choice):
    return read_html(text.encode(), f"http://a.org{path}", "text/html", Choice(**choice))


STAND_INS = {
    Cause.SIGN_IN: [
        html("Members' login", f"<p>That page is for members only.</p>{LOGIN}"),
        html("Ingia", f"<p>Tafadhali andika jina lako.</p>{LOGIN}"),
        html("Anmelden", '<form><input type="email"><button>Weiter</button></form>'),
        html("Login required", '<p>Please <a href="/in">log in</a> to view other pages.</p>'),
        html("Log in", side=f'<div class="modal">{LOGIN}</div>'),
        '<body onload="go()"><form><input type="hidden" name="SAMLRequest"></form>',
    ],
    Cause.CONSENT: [
        html("Before you continue", f"<p>We and our partners use cookies.</p>{ACCEPT}"),
        html("Alder", "<p>Käytämme evästeitä.</p><form><button>Hyväksy</button></form>"),
    ],
    Cause.BOT_CHECK: [
        html("Just a moment...", "<p>Checking your browser before you continue.</p>"),
        html("", '<script src="/cdn-cgi/challenge-platform/h/b/orchestrate/v1"></script>'),
        html("Subiri", f"<form>{CAPTCHA}</form>"),
        html("Making sure you're not a bot!", "<p>Loading...</p><script>go()</script>"),
    ],
    Cause.SAYS_GONE: [
        html("Page not found", "<p>Try the search box.</p>"),
        html("Oops! That page can’t be found."),
        html("404", "<p>Ukurasa huu haupatikani.</p>"),
        html("Ukurasa haupatikani (404)", "<p>Samahani.</p>"),
        html("Seite nicht gefunden", SHORT),
        html("Страница не найдена"),
        html("お探しのページは見つかりませんでした"),
        html("Oops!", "<p>We couldn't find what you were looking for.</p>"),
        html("Alder", LONG, head='<meta name="prerender-status-code" content="404">'),
        html("Hmm", SHORT).replace("<body>", '<body class="error404 wide">'),
    ],
    Cause.MAINTENANCE: [
        html("Down for maintenance", "<p>Thank you for your patience.</p>"),
        html("We’ll be back soon!", "<p>We are performing some maintenance.</p>"),
        html("Maintenance", "<p>We are updating the shop. Please check back later.</p>"),
        html("Wartungsarbeiten", "<p>Wir sind bald wieder für Sie da.</p>"),
        html("503 Service Unavailable"),
        html("", "<p>The site is down for maintenance.</p>"),
    ],
}


@pytest.mark.parametrize(("cause", "text"), [(r, t) for r, ts in STAND_INS.items() for t in ts])
def test_a_stand_in_is_named_and_has_no_content(cause, text):
    page = read(text)
    assert (page.stands_in, page.markdown, page.needs_scripts) == (cause, "", False)
    assert page.reason


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("/a", html("404 Not Found", LONG)),
        ("/a", html("What a 404 means", "<p>The page was not found.</p>")),
        ("/a", html("Room 404", SHORT)),
        ("/a", html("Module not found", "<p>Install it again.</p>")),
        ("/a", html("NotFound", "<p>The requested resource was not found.</p>")),
        ("/docs/errors/not-found", html("Not Found", "<p>The resource was not found.</p>")),
        ("/status/404", html("404 Not Found", "<p>A server has nothing at the address.</p>")),
        ("/a", html("Maintenance", "<p>Clean the filter every month.</p>")),
        ("/a", html("Pool closed for maintenance", "<p>We will be back on Monday.</p>")),
        ("/a", html("Hours", SHORT, f"<aside><h2>Log in</h2>{LOGIN}</aside>")),
        ("/a", html("Hours", SHORT, f'<div id="sidebar">{LOGIN}</div>')),
        ("/a", html("Hours", SHORT, f'<div id="right">{LOGIN}</div>')),
        ("/help/login", html("Logging in", "<p>You need to log in first.</p>")),
        ("/a", html("Hours", SHORT, f'<div class="cookies"><p>We use cookies.</p>{ACCEPT}</div>')),
        ("/a", html("Hours", SHORT, f"<div><p>We use cookies.</p>{ACCEPT}</div>")),
        ("/a", html("Oat cookies", "<p>These cookies keep well.</p>", f"<div>{ACCEPT}</div>")),
        ("/a", html("Contact", f"{SHORT}<form><textarea></textarea>{CAPTCHA}</form>")),
        ("/a", html("Hours", SHORT, '<script src="/cdn-cgi/challenge-platform/jsd.js"></script>')),
        ("/a", html("Puzzle", f'{SHORT}<form id="challenge-form"></form>')),
    ],
)
def test_a_real_page_stays(path, text):
    page = read(text, path)
    assert not page.stands_in and page.markdown


def test_a_selector_that_matches_takes_the_page_as_it_is():
    text = html("Page not found", SHORT)
    assert read(text, content_selector="main").markdown
    assert read(text, content_selector="#none").stands_in
