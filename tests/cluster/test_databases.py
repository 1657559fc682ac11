"""The URLs and the databases that PostgreSQL's users have."""

from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote, urlsplit
from uuid import uuid4

import pytest

from hivecrawl import OptionError, Project, StoreError
from hivecrawl.store.opening import open_store
from hivecrawl.store.postgres import connection_settings
from tests.support.programs import free_port, pgbouncer
from tests.support.simulated import Simulation
from tests.support.sites import page


@pytest.mark.parametrize(
    "form",
    [
        "postgresql://crawler:hunter2@127.0.0.1:{closed},127.0.0.1:{port}/postgres"
        "?target_session_attrs=read-write",
        "postgres://crawler:hunter2@{quoted}:{port}/postgres",
        "postgresql:///postgres?host={folder}&port={port}&user=crawler&password=hunter2",
    ],
)
def test_each_form_of_url_reaches_the_same_crawl(postgres, form):
    name, folder = uuid4().hex, str(postgres.socket_folder)
    port = urlsplit(postgres.url).port
    url = form.format(closed=free_port(), port=port, folder=folder, quoted=quote(folder, ""))
    open_store(name, url, write=True).close()
    assert list(Project(name, postgres.url).documents()) == []


@pytest.mark.parametrize("typed", ["a/b+c=", "a%2Fb+c=", "50%", "a?b#c"])
def test_a_password_is_read_as_it_was_typed(typed):
    settings = connection_settings(f"postgresql://ada:{typed}@db/crawls")
    assert settings == {
        "user": "ada",
        "password": typed.replace("%2F", "/"),
        "host": "db",
        "dbname": "crawls",
    }


def test_an_at_sign_in_the_query_is_no_password():
    assert connection_settings("postgresql://db:5/crawls?user=a@b")["user"] == "a@b"


@pytest.mark.parametrize(
    "url", ["mysql://a:sesame@db/x", "postgresql://a:x@sesame@db/x", "postgresql://a:sesame/?@db"]
)
def test_a_bad_url_is_refused_without_its_password(url):
    with pytest.raises(OptionError, match="must be a URL") as caught:
        connection_settings(url)
    assert "sesame" not in str(caught.value)


def database_in(postgres, encoding):
    import psycopg

    name = f"d{uuid4().hex}"
    with psycopg.connect(postgres.url, autocommit=True) as connection:
        connection.execute(
            f"CREATE DATABASE {name} ENCODING {encoding} LOCALE 'C' TEMPLATE template0"
        )
    return f"{postgres.url.rpartition('/')[0]}/{name}"


def test_an_sql_ascii_database_keeps_any_text(postgres):
    web = Simulation("ascii", database_in(postgres, "SQL_ASCII"))
    web.pages = {"/": page("Поиск", "/gone", menu="")}
    web.crawl(exclude="поиск")
    web.crawl(exclude="поиск")
    assert [record["title"] for record in web.export().values()] == ["Поиск"]


def test_a_database_of_one_script_is_refused_before_the_crawl(postgres):
    with pytest.raises(StoreError, match="LATIN1 cannot hold"):
        open_store("latin", database_in(postgres, "LATIN1"), write=True)


@pytest.mark.parametrize("level", ["repeatable read", "serializable"])
def test_nodes_start_together_whatever_the_default_isolation(postgres, level):
    import psycopg

    direct = database_in(postgres, "UTF8")
    with psycopg.connect(direct, autocommit=True) as connection:
        name = connection.info.dbname
        connection.execute(f"ALTER DATABASE {name} SET default_transaction_isolation = '{level}'")

    def levels(url):
        with open_store(f"together{urlsplit(url).port}", url, write=True) as store:
            for begin in (store.transaction, store.snapshot):
                with begin() as connection:
                    yield connection.exec_driver_sql("SHOW transaction_isolation").scalar()

    with pgbouncer(postgres, connections=4) as pooled, ThreadPoolExecutor(4) as nodes:
        for url in (direct, f"{pooled.rpartition('/')[0]}/{name}"):
            found = list(nodes.map(list, map(levels, [url] * 4)))
            assert found == [["read committed", "repeatable read"]] * 4
