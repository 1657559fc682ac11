import json
from uuid import uuid4

import pytest

from tests.support.runs import COMMAND, finish, in_this_process
from tests.support.simulated import Simulation


class Project:
    """The same commands on a folder or on PostgreSQL."""

    def __init__(self, folder, database):
        self.folder, self.name = folder, f"Crawl {uuid4().hex[:8]}"
        self.flags = ["-p", self.name, *(["--database", database] if database else [])]

    def run(self, *words):
        words, output = [*words, *self.flags], self.folder / "out.jsonl"
        if words[0] in ("crawl", "mirror"):
            return finish([*COMMAND, *words], output, cwd=self.folder)
        return in_this_process(words, output, cwd=self.folder)

    def crawl(self, *words):
        return self.run("crawl", *words, "--delay-ms", 0, "-o", "out.jsonl")

    def changes(self, *words):
        lines = map(json.loads, self.run("changes", *words).stdout.splitlines())
        return {line["url"].rpartition("/")[2]: line["change"] for line in lines}


@pytest.fixture(params=["sqlite", "postgres"])
def project(request, tmp_path):
    is_shared = request.param == "postgres"
    return Project(tmp_path, request.getfixturevalue("postgres").url if is_shared else None)


@pytest.fixture
def folder_project(tmp_path):
    return Project(tmp_path, None)


@pytest.fixture(params=["sqlite", "postgres"])
def web(request, tmp_path):
    if request.param == "postgres":
        return Simulation(f"s{uuid4().hex[:8]}", request.getfixturevalue("postgres").url)
    return Simulation(tmp_path / "project")
