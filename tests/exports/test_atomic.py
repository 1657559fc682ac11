import sys

import pytest

from hivecrawl.exports.atomic import MANIFEST, ExportError, sole_writer, whole_file, whole_folder
from tests.support.runs import finish


def names_in(folder):
    return sorted(path.name for path in folder.iterdir() if path.name != MANIFEST)


def export(output, name):
    with whole_folder(output) as folder:
        (folder / name).write_text(name)


def test_an_unfinished_file_leaves_the_old_one(tmp_path):
    (tmp_path / "out").write_text("old")
    with pytest.raises(KeyboardInterrupt), whole_file(tmp_path / "out") as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert names_in(tmp_path) == ["out"] and (tmp_path / "out").read_text() == "old"


def test_a_file_is_written_through_a_link_and_keeps_its_mode(tmp_path):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link").symlink_to("real")
    with whole_file(tmp_path / "link") as file:
        file.write(b"new")
    assert (tmp_path / "real").read_text() == "new"
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600


def test_a_folder_replaces_an_earlier_export_only_when_complete(tmp_path):
    export(tmp_path / "out", "first")
    with pytest.raises(ExportError, match="cannot write"):
        export(tmp_path / "out", "no/such/folder")
    assert names_in(tmp_path / "out") == ["first"]
    export(tmp_path / "out", "second")
    assert names_in(tmp_path) == ["out"] and names_in(tmp_path / "out") == ["second"]


def killed(folder, code):
    start = "import os, pathlib; from hivecrawl.exports.atomic import *\n"
    assert finish([sys.executable, "-c", start + code], cwd=folder).status == -9


@pytest.mark.parametrize("kind", ["whole_file", "whole_folder", "sole_writer"])
def test_the_next_export_clears_what_a_killed_one_left(tmp_path, kind):
    killed(tmp_path, f"with {kind}(pathlib.Path('lost')): os.kill(os.getpid(), 9)")
    assert names_in(tmp_path)
    export(tmp_path / "out", "first")
    assert names_in(tmp_path) == ["out"]


def test_what_a_live_export_has_is_not_cleared(tmp_path):
    with whole_file(tmp_path / "file") as file, sole_writer(tmp_path / "feed"):
        file.write(b"whole")
        export(tmp_path / "out", "first")
        with pytest.raises(BlockingIOError), sole_writer(tmp_path / "feed"):
            pass
    assert names_in(tmp_path) == ["file", "out"] and (tmp_path / "file").read_text() == "whole"


def test_a_kill_between_the_renames_loses_no_export(tmp_path):
    export(tmp_path / "out", "first")
    killed(
        tmp_path,
        "pathlib.Path.replace = lambda a, b: (os.rename(a, b), os.kill(os.getpid(), 9))\n"
        "with whole_folder('out'): pass",
    )
    assert "out" not in names_in(tmp_path)
    with pytest.raises(ExportError):
        export(tmp_path / "out", "no/such/folder")
    assert names_in(tmp_path) == ["out"] and names_in(tmp_path / "out") == ["first"]


def test_a_file_of_the_user_keeps_a_folder_from_being_replaced(tmp_path):
    export(tmp_path / "out", "first")
    (tmp_path / "out" / "notes").touch()
    with pytest.raises(ExportError, match="holds notes"):
        export(tmp_path / "out", "second")
    assert names_in(tmp_path / "out") == ["first", "notes"]
