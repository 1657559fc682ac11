"""TLS and HTTP/2, against nginx."""

import ssl

import pytest
import trustme

from tests.support.programs import free_port, nginx
from tests.support.sites import page

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("nginx"), trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "s.pem")
    (folder / "index.html").write_text(page("Start", "a.html"))
    (folder / "a.html").write_text(page("A"))
    ports = {name: free_port() for name in ("ssl http2", "ssl", "http2", "")}
    listens = " ".join(f"listen 127.0.0.1:{port} {name};" for name, port in ports.items())
    server = f"{listens} root {folder}; gzip on; ssl_certificate s.pem; ssl_certificate_key s.pem;"
    with nginx(folder, ports[""], server) as log:
        urls = {n: f"http{'s' * ('ssl' in n)}://127.0.0.1:{port}/" for n, port in ports.items()}
        yield urls, log, {"SSL_CERT_FILE": str(folder / "ca.pem")}


@pytest.mark.parametrize(
    ("listener", "protocol", "spoken"),
    [
        ("ssl http2", "HTTP11", "HTTP/1.1"),
        ("ssl http2", "H2", "HTTP/2.0"),
        ("ssl http2", "H2,HTTP11", "HTTP/2.0"),
        ("ssl", "H2,HTTP11", "HTTP/1.1"),
        ("", "H2,HTTP11", "HTTP/1.1"),
        ("http2", "H2C", "HTTP/2.0"),
    ],
)
def test_the_protocol_spoken(servers, crawl, listener, protocol, spoken):
    urls, log, env = servers
    log.write_text("")
    assert crawl(urls[listener], env=env, protocol=protocol).paths == ["/", "/a.html"]
    assert {line.split()[2] for line in log.read_text().splitlines()} == {spoken}


def test_h2_alone_cannot_fetch_a_plain_url(servers, crawl):
    assert "allow H2C or HTTP11" in crawl(servers[0][""], protocol="H2").stderr


@pytest.mark.parametrize("protocol", ["HTTP11", "H2,HTTP11"])
def test_a_bad_certificate_costs_only_its_host(serve, crawl, protocol):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.2").configure_cert(context)
    forged, good = (
        serve({"/": page("Forged")}, "127.0.0.2", tls=context),
        serve({"/": page("Good")}),
    )
    run = crawl(f"{forged.url} {good.url}", protocol=protocol)
    assert (run.status, [record["title"] for record in run.records]) == (0, ["Good"])
    assert "bad certificate (unable to get local issuer certificate)" in run.stderr
    assert forged.requests == []
