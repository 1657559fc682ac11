"""A project on a drive that other machines share has no WAL."""

import sqlite3
from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest

from hivecrawl import Project
from hivecrawl.store.journals import is_on_network
from tests.support.simulated import Simulation
from tests.support.sites import page


@pytest.fixture
def mount(monkeypatch):
    mounts = []
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)

    def add(folder, system, options="rw"):
        mounts.append(SimpleNamespace(mountpoint=str(folder), fstype=system, opts=options))

    return add


def journal_modes(folder):
    modes = []
    for path in folder.glob("*.sqlite"):
        with closing(sqlite3.connect(path)) as database:
            modes += database.execute("PRAGMA journal_mode").fetchone()
    return modes


def test_the_nearest_mount_decides(mount, tmp_path):
    mount(tmp_path / "share", "autofs")
    mount(tmp_path / "share", "nfs4")
    mount(tmp_path / "share/disk", "ext4", "rw,errors=remount-ro")
    mount(tmp_path / "ssh", "fuse.sshfs")
    mount(tmp_path / "z", "NTFS", "rw,remote")
    folders = ["share", "share/disk", "shared", "ssh", "z"]
    assert [f for f in folders if is_on_network(tmp_path / f / "p/a")] == ["share", "ssh", "z"]


def test_a_project_that_moves_to_a_network_drive_gives_up_its_wal(mount, tmp_path):
    folder = tmp_path / "p"
    web = Simulation(folder)
    for word, mode in (("Anchor", "wal"), ("Beacon", "delete")):
        web.pages = {"/": page(word, menu="")}
        web.crawl()
        assert [hit.title for hit in Project(folder).search(word)] == [word]
        assert journal_modes(folder) == [mode, mode]  # the store and the search index
        mount(tmp_path, "cifs")
