import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import make_url

from monitor.outputs import follower, mirror
from storage import mirror as sending
from storage import schema
from storage.mirror import ForkError
from storage.views import VIEWS
from tests.audited import restore, sql
from tests.central import execute, server
from tests.plant import Plant, material
from tests.waiting import until


def count(url, what="prediction_history"):
    return execute(url, f"SELECT count(*) FROM {what}")[0][0]


@pytest.fixture
def closed_port():
    """Ours, so that nothing else can be listening there."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def test_every_row_arrives_once_and_each_view_gives_what_it_gives_at_its_site(
    audited, central, tmp_path_factory, monkeypatch
):
    monkeypatch.setattr(sending, "STRETCH", 7)
    other = Plant(tmp_path_factory.mktemp("other"))
    other.calibrate()
    other.log(material(30, "x"))
    for plant in (audited, other, audited):
        plant("mirror", central)
    for view in VIEWS:
        local = [
            row for plant in (audited, other) for row in sql(plant.site.db.path, f"SELECT * FROM {view}")
        ]
        found = execute(central, f"SELECT * FROM {view}")
        assert local and len(found) == len(local) and set(found) == set(local), view
    (site,) = sql(audited.site.db.path, "SELECT site FROM origin")[0]
    for table in (schema.record, *schema.TABLES.values()):
        query = f"""SELECT "{'", "'.join(table.c.keys())}" FROM {table.name}"""
        assert set(execute(central, f"{query} WHERE site = :site", site=site)) == set(
            sql(audited.site.db.path, query)
        )


def test_sites_that_come_at_once_to_an_empty_database_all_get_in(central, tmp_path_factory):
    plants = [Plant(tmp_path_factory.mktemp("site")) for _ in range(3)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda plant: mirror.send(plant.site, central), plants * 2))
    assert count(central, "origin") == count(central, "record") == 3


def test_a_stretch_that_fails_half_way_leaves_nothing_and_is_sent_again(calibrated, central):
    calibrated("mirror", central)
    calibrated.log(material(3))
    records = count(central, "record")
    execute(central, "ALTER TABLE prediction RENAME TO away")
    assert "cannot be used" in calibrated.error("mirror", central)
    assert (count(central, "record"), count(central, "result")) == (records, 0)
    execute(central, "ALTER TABLE away RENAME TO prediction")
    calibrated("mirror", central)
    assert count(central) == 3


def test_a_restored_site_is_stopped_until_the_lost_records_are_set_aside(calibrated, central):
    calibrated("backup", copy := calibrated.root / "copy.db")
    common = calibrated.site.db.head()[0]
    for prefix in ("lost", "gone"):
        calibrated.log(material(1, prefix))
    calibrated("mirror", central)
    restore(calibrated, copy)
    assert "is ahead" in calibrated.error("mirror", central)
    for prefix in "abc":
        calibrated.log(material(1, prefix))
        assert f"differ from record {common + 1} on" in calibrated.error("mirror", central)
    with pytest.raises(ForkError):
        mirror.follow(calibrated.site, central, print)
    assert "forked" in calibrated.site.state().alarms[0].text and count(central) == 2
    calibrated("mirror", central, "--set-aside")
    rows = execute(central, "SELECT sample_id, site FROM prediction_history ORDER BY sample_id")
    assert [(name[:-3], "~" in site) for name, site in rows] == [
        *[(name, False) for name in "abc"],
        *[("gone", True), ("lost", True)],
    ]


def test_a_database_that_is_not_a_mirror_is_refused_untouched(plant, central):
    execute(central, "CREATE TABLE result (n INTEGER)")
    for options in ([], ["--follow"]):
        assert "is not a mirror" in plant.error("mirror", central, *options)
    execute(central, "DROP TABLE result")
    plant("mirror", central)
    execute(central, "UPDATE nirwatch_mirror SET schema_version = 99")
    assert "schema version 99" in plant.error("mirror", central)
    assert "own database" in plant.error("mirror", f"sqlite:///{plant.site.db.path}")


def test_following_resumes_after_the_server_has_thrown_it_out(calibrated, postgres):
    name = make_url(postgres).database
    with calibrated.start("mirror", postgres, "--follow", stderr=subprocess.PIPE, text=True) as process:
        try:
            assert "up to date" in process.stderr.readline()
            execute(server(), f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
            execute(
                server(), "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = :n", n=name
            )
            calibrated.log(material(3))
            assert "not currently accepting" in process.stderr.readline()
            execute(server(), f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
            until(lambda: count(postgres) == 3)
        finally:
            process.terminate()
    assert process.returncode == 0


def test_a_mirror_that_stays_dead_is_an_alarm_without_the_password(plant, closed_port, monkeypatch):
    monkeypatch.setattr(follower, "PATIENCE", 0)
    with pytest.raises(SystemExit):
        mirror.follow(plant.site, f"postgresql://me:hunter2@127.0.0.1:{closed_port}/nir", say=sys.exit)
    assert "Connection refused" in plant.site.state().alarms[0].text and "hunter2" not in plant("events")
    plant("mirror", url := f"sqlite:///{plant.root}/central.db")
    assert plant.site.state().alarms == [] and count(url, "alarm") == 2


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter@HOST/nir",
        "postgres://me:hun%40ter@HOST/nir",
        "postgresql://me:hun@ter@HOST/nir",
        "postgresql://me:hun/ter@HOST/nir",
        "postgresql://me:hun ter@HOST/nir",
        "postgresql://me:hun -ter@HOST/nir",
        "postgresql://127.0.0.1:hunter/nir",
        "postgresql://me@HOST/nir?password=hunter",
        "postgresql://HOST/nir?password=hunter@HOST",
        "postgresql://HOST/nir?password=hun&ter=1",
        "postgresql://HOST/nir?sslmode=require;password=hunter",
        "postgresql://HOST/nir?connect_timeout=hunter",
        "postgresql://?host=127.0.0.1&port=hunter",
        "postgresql:/me:hunter@HOST/nir",
        "me:hunter@HOST/nir",
        "mysql://me:hunter@HOST/nir",
        "sqlite://me:hunter@HOST/nir",
        "host=HOST password=hunter",
        "sqlite://",
    ],
)
def test_no_error_repeats_any_part_of_a_password(plant, closed_port, url):
    error = plant.error("mirror", *url.replace("HOST", f"127.0.0.1:{closed_port}").split())
    assert "URL" in error and "hun" not in error and "ter" not in error.replace("characters", "")


def test_a_password_may_come_from_the_environment_and_a_wrong_one_is_not_repeated(
    plant, postgres, monkeypatch
):
    url = make_url(postgres)
    error = plant.error("mirror", url.set(password="hunter").render_as_string(hide_password=False))
    assert "password authentication failed" in error and "hunter" not in error
    monkeypatch.setenv("PGPASSWORD", url.password)
    plant("mirror", postgres.replace(f":{url.password}", ""))
    assert count(postgres, "origin") == 1


def test_once_the_schema_is_there_a_site_needs_only_to_select_and_insert(calibrated, postgres):
    calibrated("mirror", postgres)
    calibrated.log(material(2))
    url = make_url(postgres)
    execute(postgres, f"CREATE ROLE {url.database} LOGIN PASSWORD 'p@ss/word'")
    try:
        execute(postgres, f"GRANT SELECT, INSERT ON ALL TABLES IN SCHEMA public TO {url.database}")
        calibrated("mirror", url.set(username=url.database, password="p@ss/word").render_as_string(False))
    finally:
        execute(postgres, f"DROP OWNED BY {url.database}; DROP ROLE {url.database}")
    assert count(postgres) == 2


def test_without_the_driver_the_extra_is_named(plant, closed_port, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    assert "extra `postgres`" in plant.error("mirror", f"postgresql://127.0.0.1:{closed_port}/nir")
