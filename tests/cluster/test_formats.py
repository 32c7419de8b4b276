"""This build opens whole what each version has written. tests/unit/wire reads their messages."""
import gzip
import json
import re
import subprocess
import time

import pytest

from databases import POSTGRES, SERVERS
from harness import REPOSITORY, needs_root, poll
from skew import skewed
from snapshot import dump, unpack
from wire_schema import Schema

VERSIONS = sorted(path.parent for path in REPOSITORY.glob("tests/formats/*/expected.json"))
for_each_version = pytest.mark.parametrize("version", VERSIONS, ids=lambda path: path.name)


@for_each_version
def test_no_number_on_the_wire_has_changed_its_meaning(version):
    """Where a name or a type has changed but not what its bytes mean, change its line in numbers.txt too."""
    assert set((version / "numbers.txt").read_text().splitlines()) - set(Schema().numbers()) == set()


def test_fields_are_numbered_in_ascending_order():
    """The reader goes through a message once, and would miss any other."""
    schema = Schema()
    for name in {line.split()[0] for line in schema.numbers()}:
        numbers = [number for number, _, _ in schema.fields(name)]
        assert numbers == sorted(set(numbers)), name


def load(server, sql):
    if server.scheme == "postgresql":
        client = POSTGRES / "psql", "-Xq", "-vON_ERROR_STOP=1", "-h", server.folder, "-p", server.port, "-Upostgres"
    else:
        client = "mariadb", "--no-defaults", f"--socket={server.folder}/socket", "-uroot"
    subprocess.run(server.as_owner(*client, "slipway"), cwd="/", input=sql, check=True, stdout=subprocess.DEVNULL)


@pytest.fixture
def bring_back(make_database, make_cluster):
    """A cluster that has yet to be started, with its clock an hour after the fixture's, and its server if any."""
    def make(version, kind):
        cluster = make_cluster(config=None, start=False)
        unpack(version / "folder.tar.xz", cluster.dir)
        server = None if kind == "sqlite" else make_database(kind)
        if server:
            load(server, gzip.decompress((version / f"{kind}.sql.gz").read_bytes()))
            for path in cluster.dir.glob("controller/store.db*"):
                path.unlink()
            cluster.up_options = ("--store", server.url)
        moment = json.loads((version / "expected.json").read_text())["moment"]
        return skewed(cluster, moment + 3600 - round(time.time())), server
    return make


def is_within(old, new):
    """A later build may add fields, entries and lines."""
    if isinstance(old, dict):
        return isinstance(new, dict) and all(key in new and is_within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        rest = iter(new)
        return all(any(is_within(entry, candidate) for candidate in rest) for entry in old)
    return old == new


def parsed(question, lines):
    if "--json" not in question:
        return lines
    text = "\n".join(lines)
    return [json.loads(document) for document in re.split(r"(?<=[]}])\n(?=[\[{])", text)]


@needs_root
@for_each_version
@pytest.mark.parametrize("kind", ["sqlite", *SERVERS])
def test_its_store_and_its_spool_are_opened_whole_and_its_jobs_run(bring_back, version, kind):
    expected = json.loads((version / "expected.json").read_text())
    cluster, _ = bring_back(version, kind)
    cluster.up()

    for question, old in expected["answers"].items():
        new = cluster.run("sh", "-c", question).splitlines()
        assert is_within(parsed(question, old), parsed(question, new)), "\n".join([question, *old, "is now", *new])

    def ends():
        return set(cluster.run("sacct", "-anP", "-S2025-01-01", "-o", "JobName,State,ExitCode").splitlines())

    poll(lambda: not cluster.queue("%i", "-tRUNNING,COMPLETING"), "the ends in the spool to be reported")
    assert set(expected["ends in the spool"]) <= ends()
    assert "damaged" not in "".join(log.read_text() for log in cluster.dir.glob("log/*.log"))

    cluster.run("scontrol", "release", ",".join(cluster.queue("%i", "--name=held,grid")))
    poll(lambda: not cluster.queue("%i"), "the waiting jobs to run")
    assert set(expected["ends after release"]) <= ends()


@needs_root
def test_newer_file_is_refused_with_every_byte_unchanged(bring_back):
    """Its log has not been copied into it, as after a crash."""
    cluster, _ = bring_back(VERSIONS[-1], "sqlite")
    store = cluster.dir / "controller/store.db"
    crash = ("import os, sqlite3, sys; store = sqlite3.connect(sys.argv[1]); "
             "store.execute('PRAGMA user_version = 999'); os._exit(0)")
    subprocess.run(["/usr/bin/python3", "-c", crash, store], check=True)
    files = store, store.with_name("store.db-wal"), store.with_name("store.db-commits")
    before = [path.read_bytes() for path in files]

    for command in ["up"], ["backup", "copy.db"], ["restore", store]:
        assert "has format 999" in cluster.refused("slipway", *command)
        assert [path.read_bytes() for path in files] == before


@needs_root
@pytest.mark.parametrize("kind", SERVERS)
def test_newer_database_is_refused_with_every_row_unchanged(bring_back, kind):
    def content():
        # pg_dump guards each dump with a random key.
        return re.sub(rb"(?m)^\\(un)?restrict .*", b"", dump(server))

    cluster, server = bring_back(VERSIONS[-1], kind)
    server.sql("UPDATE slipway_format SET version = 999")
    before = content()
    assert "has format 999" in cluster.refused("slipway", "up", *cluster.up_options)
    assert content() == before


@needs_root
def test_newer_record_in_the_spool_is_refused_and_kept(bring_back):
    cluster, _ = bring_back(VERSIONS[-1], "sqlite")
    record = cluster.dir / "agents/c1/spool/0/record"
    version_99 = bytes([1 << 3, 99])
    checksum = 0xcbf29ce484222325
    for byte in version_99:
        checksum = (checksum ^ byte) * 0x100000001b3 % 2**64
    content = len(version_99).to_bytes(4, "little") + version_99 + b"%016x" % checksum
    record.write_bytes(content)
    assert "has format 99, from a newer Slipway" in cluster.refused("slipwayd", "agent", "--name=c1")
    assert record.read_bytes() == content
