"""What pyproject.toml declares."""

import ast
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

from tests.support.runs import ROOT


def plain(name):
    return re.sub(r"[-_.]+", "-", name).lower()


def imported():
    for path in (ROOT / "hivecrawl").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_every_imported_package_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    optional = project["optional-dependencies"]
    extras = [optional[name] for name in optional.keys() - {"test", "dev", "train"}]
    lines = [line for group in (project["dependencies"], *extras) for line in group]
    declared, owners = (
        {plain(re.match(r"[\w.-]+", line)[0]) for line in lines},
        packages_distributions(),
    )
    # `compression` is in the standard library from Python 3.14, in place of `backports.zstd`.
    foreign = set(imported()) - sys.stdlib_module_names - {"hivecrawl", "compression", "backports"}
    assert {name for name in foreign if declared.isdisjoint(map(plain, owners[name]))} == set()


def test_a_worker_imports_nothing_of_the_crawls_own_process():
    modules = "hivecrawl.workers.worker, hivecrawl.extraction.html.read"
    code = f"import sys, {modules}; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert not {"pydantic", "scrapy", "sqlalchemy", "numpy"} & set(done.stdout.split())
