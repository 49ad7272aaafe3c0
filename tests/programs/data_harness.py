"""Both databases behind one face, and guests who play on servers of them."""
import contextlib
import os
import shutil
import socket
import sqlite3
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from harness import ROOT
from operating_harness import serve_game
from wire_client import Client, text

PASSWORD = "s3cret-Pa55"
BANNED, REFUSED, DATA, TRANSFERRED, REPLACED = 13, 14, 15, 16, 11


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Postgres:
    """A cluster of the tests' own, on loopback."""

    def __init__(self, programs):
        self.folder, self.port, self.made = Path(tempfile.mkdtemp()), free_port(), 0
        self.user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        # That user may not be let into the checkout.
        if programs.is_relative_to(ROOT):
            unpacked = programs.parents[4]
            programs = Path(shutil.copytree(unpacked, self.folder / "programs", symlinks=True),
                            programs.relative_to(unpacked))
        self.programs = programs
        (self.folder / "password").write_text(PASSWORD)
        if self.user:
            shutil.chown(self.folder, self.user)
        self.run("initdb", "-D", "data", "-U", "game", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8",
                 "--locale=C", "--no-sync")
        self.start()

    def run(self, program, *words):
        done = subprocess.run([self.programs / program, *words], cwd=self.folder, user=self.user, text=True,
                              capture_output=True, timeout=120, env={"PATH": os.defpath})
        assert done.returncode == 0, done.stderr
        return done.stdout

    def start(self):
        self.run("pg_ctl", "start", "-D", "data", "-l", "log", "-o",
                 f"-p {self.port} -h 127.0.0.1 -k '' -c jit=off -c shared_buffers=16MB")

    def crash(self):
        self.run("pg_ctl", "stop", "-D", "data", "-m", "immediate")

    def url(self, name, port=None):
        return f"postgres://game:{PASSWORD}@127.0.0.1:{port or self.port}/{name}?sslmode=disable"

    def query(self, name, sql):
        return [tuple(line.split("|")) for line in self.run("psql", "-qAtc", sql, self.url(name)).splitlines()]


class PostgresDatabase:
    def __init__(self, cluster):
        cluster.made += 1
        self.cluster, self.name = cluster, f"game{cluster.made}"
        cluster.query("postgres", f"CREATE DATABASE {self.name}")
        self.location = cluster.url(self.name)

    def query(self, sql):
        return self.cluster.query(self.name, sql)

    def load(self, sql):
        self.query(sql)


class SqliteDatabase:
    def __init__(self, path):
        self.location = str(path)

    def query(self, sql):
        with contextlib.closing(sqlite3.connect(self.location, 60, isolation_level=None)) as db:
            return [tuple("" if cell is None else str(cell) for cell in row) for row in db.execute(sql)]

    def load(self, sql):
        with contextlib.closing(sqlite3.connect(self.location)) as db:
            db.executescript(sql.replace('COLLATE "C"', ""))


@pytest.fixture(scope="session")
def cluster():
    found = [path for home in (ROOT / "build/postgresql", Path("/"))
             for path in home.glob("usr/lib/postgresql/*/bin/initdb")]
    if not found:
        pytest.skip("tools/test fetches PostgreSQL")
    made = Postgres(found[0].parent)
    yield made
    made.crash()
    shutil.rmtree(made.folder)


@pytest.fixture
def postgres(cluster):
    return PostgresDatabase(cluster)


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, tmp_path):
    return SqliteDatabase(tmp_path / "game.db") if request.param == "sqlite" else request.getfixturevalue("postgres")


def serve_data(serve, folder, location, lua="", *flags, objects=()):
    return serve_game(serve, folder, "--guests", "--data", location, *flags, lua=lua, objects=objects)


def kill(server):
    server.process.kill()
    server.exit_status = server.process.wait()


class Guest(Client):
    """The same name is the same user."""

    def __init__(self, server, name="Ada"):
        super().__init__(server.game, 0, name)
        self.hello += text(name.ljust(22, "-"))

    def pump(self):
        if self.step():
            self.report()

    def leave(self):
        self.peer.disconnect_now(0)


def play(condition, *guests, seconds=60):
    """Keeps them going until the condition holds, and returns it."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, [guest.goodbye for guest in guests]
        for guest in guests:
            guest.pump()
        time.sleep(0 if guests else 0.01)
    return result


def play_for(seconds, *guests):
    end = time.monotonic() + seconds
    play(lambda: time.monotonic() > end, *guests, seconds=seconds + 60)


def enter(server, name="Ada", *others):
    """Returns once they are in, or were sent away."""
    guest = Guest(server, name)
    play(lambda: guest.own and guest.joined or guest.goodbye, guest, *others)
    return guest
