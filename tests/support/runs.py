"""Run the product as its users do, in a process of its own."""

import io
import json
import os
import subprocess
import sys
import time
from contextlib import chdir, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch
from urllib.parse import urlsplit

import psutil
import pytest

from hivecrawl.cli.main import main

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "hivecrawl"]


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str
    records: list

    @property
    def paths(self):
        parts = (urlsplit(record["url"]) for record in self.records)
        return [f"{part.path}?{part.query}" if part.query else part.path for part in parts]

    def __getitem__(self, path):
        return self.records[self.paths.index(path)]


def read_records(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()] if path.is_file() else []


def finish(command, output=None, env=None, **options):
    done = subprocess.run(
        [str(word) for word in command],
        capture_output=True,
        text=True,
        timeout=180,
        env=os.environ | (env or {}),
        **options,
    )
    return Run(done.returncode, done.stdout, done.stderr, read_records(output) if output else [])


def in_this_process(words, output, cwd):
    """Quicker, for a command that starts no crawl."""
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    argv = patch.object(sys, "argv", ["hivecrawl", *map(str, words)])
    with (
        chdir(cwd),
        argv,
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as end,
    ):
        main()
    stdout, stderr = (stream.buffer.getvalue().decode() for stream in (out, err))
    return Run(end.value.code, stdout, stderr, read_records(output))


def scrapy_command(output, settings=None, **arguments):
    words = [sys.executable, "-m", "scrapy", "crawl", "web", *(["-O", output] if output else [])]
    for flag, pairs in (("-a", {"delay_ms": 0} | arguments), ("-s", settings or {})):
        words += [word for name, value in pairs.items() for word in (flag, f"{name}={value}")]
    return [str(word) for word in words]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return result


def need(found, what):
    """Skip a test whose program is missing, except where every test must run."""
    if not found:
        (pytest.fail if os.environ.get("HIVECRAWL_NO_SKIPS") else pytest.skip)(f"needs {what}")
    return found


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def peak_memory(process):
    """Wait for a psutil.Popen, and give the most bytes that it and its children held together."""
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            family = (process, *process.children(recursive=True))
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.02)
    return peak
