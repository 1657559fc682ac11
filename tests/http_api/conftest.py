import json

import pytest

from tests.support.api_server import OPEN, ApiServer
from tests.support.sites import Handler, Reply


@pytest.fixture(scope="session")
def api(tmp_path_factory):
    """One server for every test that does not end it. It has a key, and a library."""
    folder = tmp_path_factory.mktemp("api")
    env = {"HIVECRAWL_HEADERS": "X-Key: the operator's", "HIVECRAWL_WEBHOOK_SECRET": "sign"}
    with ApiServer(folder, *OPEN, "--library", "kept", key="k-1", env=env) as server:
        server.library = folder / "kept"
        yield server
        assert "Traceback" not in server.log.read_text()


class Receiver(Handler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        reply = self.server.replies.pop(0) if self.server.replies else Reply()
        self.server.posts.append((self.headers, body, json.loads(body)))
        self.answer(reply)


@pytest.fixture
def receiver(serve):
    """A server for webhooks. It gives its `replies` first, and then 200."""
    site = serve()
    site.RequestHandlerClass, site.posts, site.replies = Receiver, [], []
    return site
