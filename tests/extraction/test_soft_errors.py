import pytest

from hivecrawl.core.pages import ExtractOptions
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


def read(text, path="/a/b", **options):
    return read_html(text.encode(), f"http://a.org{path}", "text/html", ExtractOptions(**options))


SOFT_ERRORS = {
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
        html("Consent", "<p>Käytämme evästeitä.</p><form><button>Hyväksy</button></form>"),
    ],
    Cause.BOT_CHECK: [
        html("Just a moment...", "<p>Checking your browser before you continue.</p>"),
        html("", '<script src="/cdn-cgi/challenge-platform/h/b/orchestrate/v1"></script>'),
        html(
            "",
            '<div id="challenge-container"></div>',
            head='<script src="//a.awswaf.com/c.js"></script>',
        ),
        html("Subiri", f"<form>{CAPTCHA}</form>"),
        html("Making sure you're not a bot!", "<p>Loading...</p><script>go()</script>"),
    ],
    Cause.SAYS_GONE: [
        html("Page not found", "<p>Try the search box.</p>"),
        html("Nothing here", "<p>The page was not found.</p>").replace("Nothing here |", "404 |"),
        html("Not Found", "<p>The requested URL /p/12 was not found on this server.</p>"),
        html("Nothing found", "<p>It looks like nothing was found at this location.</p>"),
        html("Error 404", "<p>Sorry, we can't find that page. Use the search instead.</p>"),
        html("Page introuvable", "<p>La page que vous cherchez n'existe pas.</p>"),
        html("Oops! That page can’t be found."),
        html("404"),
        html("Seite nicht gefunden", "<p>Bitte nutzen Sie die Suche.</p>"),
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
        html("Alder", "<p>Our website is currently undergoing maintenance.</p>"),
        html("Back soon", "<p>The site is down for planned work.</p>"),
        html(
            "Site under maintenance",
            "<p>Alder is under maintenance. We should be back shortly.</p>",
        ),
        html("Briefly unavailable for scheduled maintenance. Check back in a minute."),
        html("", "<p>The site is down for maintenance.</p>"),
    ],
}


@pytest.mark.parametrize(("cause", "text"), [(r, t) for r, ts in SOFT_ERRORS.items() for t in ts])
def test_a_soft_error_is_named_and_has_no_content(cause, text):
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
    text = html("Page not found")
    assert read(text, content_selector="main").markdown
    assert read(text, content_selector="#none").stands_in


REPORT = (
    "<p>Steps: open the settings page and press save twice. Happens on 2.3.1 with Postgres.</p>"
)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("/glossary/bad-gateway", html("Bad Gateway", "<p>A proxy got an invalid response.</p>")),
        (
            "/status/404",
            html(
                "404 Not Found",
                "<p>The server cannot find the requested resource. Use 410 if it is gone.</p>",
            ),
        ),
        ("/issues/77", html("Internal server error", REPORT)),
        (
            "/issues/78",
            html("Page not found", "<p>The link to the install guide in the README is wrong.</p>"),
        ),
        ("/a", html("Bad Gateway", f"<time>3 May</time>{REPORT}")),
        ("/a", html("Bad Gateway", REPORT, head='<link rel="canonical" href="http://a.org/a">')),
        ("/a", html("Website maintenance services", "<p>Plans start at ten pounds.</p>")),
        ("/a", html("La piscine est actuellement en maintenance", SHORT)),
        ("/a", html("Hours", f"<p>Our site is currently under maintenance.</p>{SHORT}")),
    ],
)
def test_a_short_page_about_an_error_stays(path, text):
    assert read(text, path).markdown


@pytest.mark.parametrize(
    "path", ["/issues/99", "/404", "/en/404.html", "/docs/found", "/blog/a-b-c"]
)
@pytest.mark.parametrize(
    "body",
    [
        "The requested URL was not found on this server. That is all there is to know.",
        "Sorry, the page you are looking for does not exist. It may have a new address.",
        "Die Seite wurde leider nicht gefunden. Bitte nutzen Sie die Suche oder das Menü.",
    ],
)
def test_a_notice_is_one_wherever_it_stands(path, body):
    head = f'<link rel="canonical" href="{path}">'
    assert (
        read(html("404 Not Found", f"<p>{body}</p>", head=head), path).stands_in == Cause.SAYS_GONE
    )


UPKEEP = """
    Notre site est actuellement en maintenance
    Nous effectuons une opération de maintenance
    Estamos realizando tareas de mantenimiento
    Nuestra web se encuentra en mantenimiento
    Our website is currently undergoing scheduled maintenance
    Unsere Website wird gerade gewartet
    Wir führen derzeit Wartungsarbeiten durch
    Il sito è attualmente in manutenzione
    Nosso site está em manutenção
    Onze website is momenteel in onderhoud
    Vi utför underhåll just nu
    Palvelussa on huoltokatko
    Trwają prace konserwacyjne
    Sitemiz şu anda bakımdadır
    На сайте ведутся технические работы
    Situs sedang dalam pemeliharaan
    現在メンテナンスを行っております
    网站正在升级维护
    서비스 점검 중입니다
"""


@pytest.mark.parametrize("sentence", [line.strip() for line in UPKEEP.strip().splitlines()])
def test_an_outage_told_in_a_sentence(sentence):
    assert read(html(sentence)).stands_in == Cause.MAINTENANCE
    assert read(html("", f"<p>{sentence}.</p>")).stands_in == Cause.MAINTENANCE


CRASHES = [
    "<br><b>Fatal error</b>: Uncaught PDOException: Connection refused in /var/www/a.php:12",
    '<pre>Traceback (most recent call last):\n  File "a.py", line 1\nKeyError: 1</pre>',
    "<pre>java.lang.NullPointerException\n" + "\tat org.a.B.run(B.java:7)\n" * 300 + "</pre>",
    "<pre>System.InvalidOperationException: No pool.\n   at A.B.Open() in B.cs:line 7</pre>",
    "<h1>Server Error in '/' Application.</h1><h2>Runtime Error</h2>"
    "<b>Description:</b> An application error occurred on the server.",
    "<h1>HTTP Status 500 – Internal Server Error</h1><hr><p><b>Type</b> Exception Report</p>",
    "<h1>Error establishing a database connection</h1>",
]


@pytest.mark.parametrize("crash", CRASHES, ids=range(len(CRASHES)))
def test_a_crash_is_an_outage_unless_it_is_quoted(crash):
    assert read(crash).stands_in == Cause.MAINTENANCE
    assert read(html("Saving fails", f"{REPORT}<blockquote>{crash}</blockquote>")).markdown
    assert read(html("Saving fails", crash)).markdown


def test_a_report_may_open_with_the_crash():
    assert read(html("Fatal error: Uncaught TypeError", REPORT)).markdown
    assert read(f"<title>Saving fails</title>{CRASHES[0]}{REPORT}").markdown


ORDINARY = {
    "a glossary entry": (
        "/glossary/n17",
        html("404 Not Found", "<p>The status that a server sends if it has no such resource.</p>"),
    ),
    "a glossary entry that gives advice": (
        "/http/404",
        html("404 Not Found", "<p>The resource was not found. Please check the URL.</p>"),
    ),
    "an API's error": (
        "/api/e12",
        html("Not found", "<p>Returned when the customer does not exist. Check its id.</p>"),
    ),
    "a room": ("/rooms/d", html("404", "<p>Seats twelve, and has a projector.</p>")),
    "an area code": ("/codes/atlanta", html("Atlanta (404)", "<p>In use since 1947.</p>")),
    "a form's number": ("/forms/tax", html("Tax: 410", SHORT)),
    "a bus line": ("/bus/harbour", html("503 - Harbour to Airport", "<p>Every ten minutes.</p>")),
    "a poem": ("/poems/7", html("Not Found", "<p>I looked for you<br>beneath the pier.</p>")),
    "a film": ("/f/2", html("Nothing Found", "<p>A documentary of 2019, 84 minutes.</p>")),
    "a product that is sold out": (
        "/kettle",
        html("Copper kettle - no longer available", "<p>Holds two litres. Made in 1990.</p>"),
    ),
    "an offer that has ended": (
        "/offer",
        html("No longer available", "<p>The spring fare ended on 1 May. It now costs €12.</p>"),
    ),
    "a note without a heading": (
        "/notes/3",
        html("", "<p>The ferry to Holm no longer exists. Take bus 12 from the quay.</p>"),
    ),
    "a lost cat": ("/notes/4", html("", "<p>We couldn't find our cat on Sunday. Ring 555.</p>")),
    "a bug report": (
        "/issues/79",
        html("Page not found", "<p>Please mend the link to the install guide in the README.</p>"),
    ),
    "a status page": (
        "/status",
        html("Scheduled maintenance", "<p>On 3 May from 02:00 UTC. We will be back by 04:00.</p>"),
    ),
    "an incident": (
        "/incidents/8",
        html("Service unavailable", "<p>Payments failed from 09:10 to 09:40. We are sorry.</p>"),
    ),
    "an announcement": (
        "/news/12",
        html("Downtime", "<p>The website is down for maintenance on 3 May.</p>"),
    ),
    "a closed pool": (
        "/pool",
        html("Closed for maintenance", "<p>The pool opens again on 3 May. Use the lido.</p>"),
    ),
    "a lift": ("/lift", html("Lift B: temporarily unavailable", "<p>Take the stairs.</p>")),
    "roadworks": ("/roads", html("Roads", "<p>We are performing maintenance on the A9.</p>")),
    "a song": ("/songs/4", html("Be Right Back", "<p>A single, in the key of D.</p>")),
    "a holiday": ("/shop", html("Back soon", "<p>The bakery opens again on Monday.</p>")),
    "a manual's offline mode": (
        "/docs/sync",
        html("Offline", "<p>Edits are queued, and the app will try again later.</p>"),
    ),
    "a manual's maintenance mode": (
        "/docs/ops",
        html("Maintenance mode", "<p>Visitors are told to check back later.</p>"),
    ),
    "a firm's upkeep page": (
        "/upkeep",
        html("Boilers", SHORT).replace("<body>", '<body class="maintenance-page">'),
    ),
    "a paste": (
        "/paste/9",
        "<title>Paste 9</title><pre>Traceback (most recent call last):\nKeyError</pre>",
    ),
    "a password field in a manual": (
        "/components/input",
        html("Password input", '<p>Hides what is typed.</p><input type="password">'),
    ),
    "a sign-in form in a manual": (
        "/docs/components/login-form",
        html("Login form", f"<p>Use this pattern where an account is needed.</p>{LOGIN}"),
    ),
    "a tool": (
        "/strength",
        html("How strong is it?", '<p>Nothing is sent.</p><form><input type="password"></form>'),
    ),
    "a firm in design": (
        "/design-in-context/sign-on-glass",
        html("Signs", f"<p>{'We letter shop windows by hand. ' * 8}</p><div>{LOGIN}</div>"),
    ),
    "a registration": (
        "/join",
        html("Join or log in", f"<p>Membership costs €30 a year.</p>{LOGIN}").replace(
            "<button>", '<input type="password" name="again"><button>'
        ),
    ),
    "a product with a newsletter": (
        "/sso",
        html("Single sign-on", '<p>Comes with the Team plan.</p><input type="email">'),
    ),
    "a help page on signing in": (
        "/faq/17",
        html("Login", "<p>You need to log in with your staff number, not your name.</p>"),
    ),
    "an API's authentication": (
        "/docs/errors/e7",
        html("Authentication required", "<p>You must log in first. Send the token again.</p>"),
    ),
    "a note for members": ("/n", html("", "<p>Bins go out on Monday. Log in to see more.</p>")),
    "a help page on cookies": (
        "/help/cookies",
        html("How we use cookies", f"<p>We set one cookie, sid, for 30 days.</p>{ACCEPT}"),
    ),
    "a privacy notice": (
        "/privacy",
        html("Your privacy", f"<p>We keep personal data for two years.</p>{ACCEPT}"),
    ),
    "a recipe": (
        "/oat",
        html("Oat cookies", "<p>These cookies keep well.</p><button>Allow timers</button>"),
    ),
    "a consent form for a study": (
        "/study/consent",
        html("Consent", "<p>We keep personal data for a year.</p><button>I agree</button>"),
    ),
    "a help page on captchas": (
        "/help/captcha",
        html("Captcha", "<p>We ask you to verify that you are human after three tries.</p>"),
    ),
    "an essay": ("/essays/2", html("Are you a robot?", "<p>A talk by Ada Lind, on 3 May.</p>")),
    "a download behind a captcha": (
        "/files/9",
        html("Tide tables", f"<p>PDF, 2 MB, for all of 2027.</p><form>{CAPTCHA}</form>"),
    ),
    "a contact page with a vendor's captcha": (
        "/contact",
        html(
            "Contact",
            f'{SHORT}<form><textarea name="m"></textarea><div id="px-captcha"></div></form>',
        ),
    ),
    "a coding challenge": (
        "/kata/3",
        html("Kata", f'<div id="challenge-container">{SHORT}</div><noscript>No editor.</noscript>'),
    ),
    "a running challenge": ("/run", html("May", f'<div id="challenge-running">{SHORT}</div>')),
}


@pytest.mark.parametrize("name", ORDINARY)
def test_an_ordinary_page_that_looks_like_a_soft_error_stays(name):
    path, text = ORDINARY[name]
    page = read(text, path)
    assert (page.reason, bool(page.markdown)) == ("", True)
