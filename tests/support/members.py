"""A site on loopback whose form gives a session, and which shows strangers other pages."""

import secrets
from urllib.parse import parse_qsl

from tests.support.sites import Handler, Reply, Site, page, redirect

PASSWORD = "tide & table 77"
SIGN_OUT = '<nav><a href="/logout">Log out</a></nav>'
FORM = """<title>Log in</title><form action="/find"><input name=q></form><h1>Log in</h1>{error}
<form method=post action="{action}"><input type=hidden name=csrf value="{token}"><input name=who>
<input type=password name=word><button name=go value=1>Log in</button></form>"""


class _Handler(Handler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.form = dict(parse_qsl(body))
        self.server.posts.append((self.path, self.form))
        self.do_GET()


class Members(Site):
    """`private` has a member's pages. A stranger gets `public(path)`, by default a redirect."""

    def __init__(self, count=6, menu=SIGN_OUT, address="127.0.0.1"):
        super().__init__({"/login": self._form, "/session": self._sign_in}, address)
        self.RequestHandlerClass, self.fallback = _Handler, self._page
        self.pages["/robots.txt"] = Reply("User-agent: *\nDisallow: /login\nDisallow: /session")
        notes = [f"/p{n}" for n in range(count)]
        self.private = {"/": Reply(page("Home", *notes, menu=menu))}
        self.private |= {p: Reply(page(f"Secret {p}", menu=menu)) for p in notes}
        self.public = lambda path: redirect(f"/login?next={path}")
        self.posts, self.sessions, self.issued = [], set(), []
        self.action, self.ends_at = "/session", set()
        self.login = ("--login", f"{self.url}/login", "--login-user", "reader")

    def new_session(self):
        self.issued.append(secrets.token_hex(12))
        self.sessions.add(self.issued[-1])
        return self.issued[-1]

    def _form(self, _, error=""):
        token = secrets.token_hex(12)
        html = FORM.format(action=self.action, token=token, error=error)
        return Reply(html, headers={"Set-Cookie": f"csrf_token={token}"})

    def _sign_in(self, asked):
        form = dict(asked.form)
        is_own = f"csrf_token={form.pop('csrf')}" in asked.headers["Cookie"]
        if is_own and form == {"who": "reader", "word": PASSWORD, "go": "1"}:
            return redirect("/", 303, **{"Set-Cookie": f"sid={self.new_session()}; HttpOnly"})
        return self._form(asked, f"<p class=error>No user has the password {form['word']}.</p>")

    def _page(self, asked):
        if asked.path in self.ends_at:
            self.ends_at.remove(asked.path)
            self.sessions.clear()
        if any(f"sid={each}" in (asked.headers["Cookie"] or "") for each in list(self.sessions)):
            reply = self.private.get(asked.path) or Reply(f"{SIGN_OUT}Not found", 404)
            return reply(asked) if callable(reply) else reply
        reply = self.public(asked.path)
        reply.headers["Set-Cookie"] = "sid=stranger"
        return reply
