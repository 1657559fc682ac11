"""Real servers on loopback: nginx, PostgreSQL, PgBouncer and Scrapyd."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import requests

from tests.support.runs import ROOT, need, wait_until

IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(command, port, **options):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen([str(word) for word in command], **quiet | options)
    try:
        wait_until(lambda: is_listening(port) or process.poll() is not None)
        assert process.poll() is None, f"{command[0]} did not start"
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            for member in (*process.children(recursive=True), process):
                with suppress(psutil.NoSuchProcess):
                    member.kill()
        process.wait()


@contextmanager
def nginx(folder, port, server):
    """`server` is the inside of a server block. Yields the log: status, body bytes, HTTP, path."""
    program = need(shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin"), "nginx")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (folder / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid nginx.pid; error_log error.log; events {{}}
        http {{
            {" ".join(f"{kind}_temp_path temp;" for kind in kinds)}
            types {{ text/html html; text/css css; }}
            log_format short '$status $body_bytes_sent $server_protocol $uri';
            access_log access.log short;
            server {{ {server} }}
        }}""")
    with running([program, "-p", folder, "-c", "nginx.conf", "-e", "error.log"], port):
        yield folder / "access.log"


@contextmanager
def tinyproxy(folder, user, password):
    """An HTTP proxy. Yields its address. It connects from 127.0.0.8, so that a site can tell."""
    program, port = need(shutil.which("tinyproxy"), "tinyproxy"), free_port()
    config = f"Port {port}\nListen 127.0.0.1\nBind 127.0.0.8\nBasicAuth {user} {password}\n"
    (folder / "tinyproxy.conf").write_text(config)
    with running([program, "-d", "-c", folder / "tinyproxy.conf"], port):
        yield f"127.0.0.1:{port}"


@contextmanager
def microsocks(user, password):
    """A SOCKS5 proxy. Yields its address. It connects from 127.0.0.9."""
    program, port = need(shutil.which("microsocks"), "microsocks"), free_port()
    flags = ["-i", "127.0.0.1", "-p", port, "-b", "127.0.0.9", "-u", user, "-P", password]
    with running([program, *flags], port):
        yield f"127.0.0.1:{port}"


class Postgres:
    """A throw-away server. It will not run as root, so root runs it as the user postgres."""

    def __init__(self):
        need(find_spec("psycopg"), "the extra `postgres`")
        found = [shutil.which("pg_ctl"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))]
        self._bin = Path(need(next(filter(None, found), None), "PostgreSQL")).parent
        self._folder, self._port = Path(tempfile.mkdtemp()), free_port()
        self.socket_folder = self._folder
        self.url = f"postgresql://crawler:hunter2@127.0.0.1:{self._port}/postgres"

    def __enter__(self):
        (self._folder / "password").write_text("hunter2")
        if IS_ROOT:
            shutil.chown(self._folder, "postgres")
        self._run("initdb", "-U", "crawler", "--pwfile=password", "-A", "scram-sha-256", "-N")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-F -p {self._port} -h 127.0.0.1 -k {self._folder}"
        self._run("pg_ctl", "start", "-l", "log", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "-m", "immediate")

    def _run(self, program, *words):
        subprocess.run(
            [self._bin / program, "-D", "data", *words],
            cwd=self._folder,
            user="postgres" if IS_ROOT else None,
            stdout=subprocess.DEVNULL,
            check=True,
        )


@contextmanager
def pgbouncer(postgres, connections=1):
    """A pool in transaction mode. Yields the database's URL through it."""
    program = need(shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin"), "PgBouncer")
    port, direct = free_port(), urlsplit(postgres.url)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "users").write_text(f'"{direct.username}" "{direct.password}"')
        (folder / "pool.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={direct.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = scram-sha-256\nauth_file = users\n"
            f"pool_mode = transaction\ndefault_pool_size = {connections}\n"
        )
        if IS_ROOT:
            shutil.chown(folder, "postgres")
        with running([program, "pool.ini"], port, cwd=folder, user="postgres" if IS_ROOT else None):
            yield postgres.url.replace(f":{direct.port}/", f":{port}/")


def copy_of_project(folder):
    """Builds leave files behind, so they run in a copy."""
    folder.mkdir()
    for name in ("hivecrawl", "settings"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("README.md", "pyproject.toml", "scrapy.cfg", "setup.py"):
        shutil.copy(ROOT / name, folder)
    return folder


class Scrapyd:
    def __init__(self, folder, process, port):
        self.folder, self.process, self.url = folder, process, f"http://127.0.0.1:{port}"

    def deploy(self, project, settings="settings.scrapyd"):
        config = project / "scrapy.cfg"
        config.write_text(
            (ROOT / "scrapy.cfg").read_text().replace("http://127.0.0.1:6800", self.url)
        )
        subprocess.run(
            [Path(sys.executable).with_name("scrapyd-deploy")],
            cwd=project,
            env=os.environ | {"HIVECRAWL_EGG_SETTINGS": settings},
            check=True,
        )

    def post(self, action, *pairs):
        answer = requests.post(
            f"{self.url}/{action}.json", [("project", "hivecrawl"), *pairs]
        ).json()
        assert answer["status"] == "ok", answer
        return answer

    def schedule(self, *pairs):
        return self.post("schedule", ("spider", "web"), *pairs)["jobid"]

    def jobs(self, state):
        return {job["id"]: job for job in requests.get(f"{self.url}/listjobs.json").json()[state]}

    def log(self, job):
        return (self.folder / f"logs/hivecrawl/web/{job}.log").read_text()


@contextmanager
def scrapyd(folder, env=None, items_dir="items"):
    folder.mkdir()
    port, config = free_port(), (ROOT / "settings/scrapyd.conf").read_text()
    config = config.replace("6800", str(port)).replace(
        "items_dir = items", f"items_dir = {items_dir}"
    )
    (folder / "scrapyd.conf").write_text(config)
    command = [Path(sys.executable).with_name("scrapyd")]
    with running(command, port, cwd=folder, env=os.environ | (env or {})) as process:
        yield Scrapyd(folder, process, port)
