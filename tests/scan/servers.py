"""A real PostgreSQL and real scan services, which listen only on Unix sockets in a folder of the test's."""
import contextlib
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import psycopg2
from harness import BUILT, PATIENCE, has_thread_sanitizer, poll, sanitizer_runtime

SCAN = BUILT / "slipway-scan"
STAND_INS = BUILT.parent / "stand-ins"
POSTGRES = Path("/usr/lib/postgresql/15/bin")


def attempt(*words, env=None):
    return subprocess.run([SCAN, *map(str, words)], capture_output=True, text=True, errors="replace", timeout=PATIENCE,
                          env=os.environ | (env or {}))


def run(*words, **how):
    result = attempt(*words, **how)
    assert result.returncode == 0, f"{words} exited with {result.returncode}:\n{result.stdout}{result.stderr}"
    return result.stdout


def refused(*words, **how):
    result = attempt(*words, **how)
    assert result.returncode > 0, f"{words} exited with {result.returncode}:\n{result.stdout}{result.stderr}"
    return result.stderr


def stand_in(report, faults=""):
    """The environment in which the stand-ins are NVIDIA's libraries."""
    return {"LD_LIBRARY_PATH": str(STAND_INS), "STAND_IN_FAULTS": faults, "STAND_IN_REPORT": str(report)}


def counts_in(report):
    return {name: int(count) for name, count in map(str.split, report.read_text().splitlines())}


def status_of(socket):
    """The numbers that `status` prints, or None if nothing answers."""
    found = re.search(r"(\d+) clients, (\d+) slices done, (\d+) declined", attempt("status", "--socket", socket).stdout)
    return found and dict(zip(["clients", "done", "declined"], map(int, found.groups())))


class Service:
    def __init__(self, socket, *options, env=None, prefix=()):
        self.socket = socket
        self.process = subprocess.Popen([*prefix, SCAN, "serve", "--socket", socket, *map(str, options)], text=True,
                                        stderr=subprocess.PIPE, env=os.environ | (env or {}))
        poll(lambda: self.status() or self.process.poll() is not None, "the service to answer")
        assert self.process.poll() is None, self.process.stderr.read()

    def status(self):
        return status_of(self.socket)

    def threads(self):
        """ThreadSanitizer has one of its own."""
        return len(os.listdir(f"/proc/{self.process.pid}/task")) - has_thread_sanitizer()

    def end(self, number=signal.SIGTERM):
        """Returns its exit status and its log."""
        self.process.send_signal(number)
        log = self.process.communicate(timeout=PATIENCE)[1]
        return self.process.returncode, log

    def close(self):
        if self.process.poll() is None:
            print(self.end(signal.SIGKILL)[1])


class Session:
    def __init__(self, folder, dbname="postgres", **parameters):
        self.connection = psycopg2.connect(host=str(folder), user="postgres", dbname=dbname, **parameters)
        self.connection.autocommit = True
        self.cursor = self.connection.cursor()
        # Every value stays as PostgreSQL prints it.
        as_text = psycopg2.extensions.new_type(tuple(psycopg2.extensions.string_types), "TEXT", lambda text, _: text)
        psycopg2.extensions.register_type(as_text, self.cursor)

    def __call__(self, statement):
        self.cursor.execute(statement)
        return self.cursor.fetchall() if self.cursor.description else None

    def value(self, query):
        (value,), = self(query)
        return value

    def error(self, statement):
        try:
            rows = self(statement)
        except psycopg2.Error as error:
            assert error.pgcode, "the connection was lost"
            return error.pgerror
        raise AssertionError(f"{statement} gave {rows}")

    def explain(self, query, options="ANALYZE"):
        return "\n".join(line for line, in self(f"EXPLAIN ({options}, COSTS OFF) {query}"))

    def use_workers(self, count):
        """However small the table."""
        self(f"""SET max_parallel_workers_per_gather = {count}; SET parallel_setup_cost = 0;
                 SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0""")

    def use_service(self, place):
        self(f"SET slipway_arrow.service = '{place}'")

    def import_table(self, name, path, more=""):
        kind = "dir" if path.is_dir() else "file"
        self(f"IMPORT FOREIGN SCHEMA {name} FROM SERVER slipway_arrow INTO public OPTIONS ({kind} '{path}' {more})")

    def close(self):
        self.connection.close()


def sanitizer_preloaded(folder):
    """The extension needs its runtime. It must start before any library's constructor, or glibc's locale deadlocks."""
    if not (runtime := sanitizer_runtime()):
        return {}
    start = "__tsan_init" if has_thread_sanitizer() else "__asan_init"
    source = f"void {start}(void); __attribute__((constructor)) static void first(void) {{ {start}(); }}"
    subprocess.run(["cc", "-shared", "-fPIC", "-Wl,-z,initfirst", "-xc", "-o", folder / "first.so", "-"],
                   input=source, text=True, check=True)
    # PostgreSQL leaks and works in signal handlers by design, and has no threads.
    return {"LD_PRELOAD": f"{runtime} {folder}/first.so", "ASAN_OPTIONS": "detect_leaks=0",
            "TSAN_OPTIONS": "report_bugs=0"}


class Postgres:
    """Debian's extension_destdir lets it load the extension as it is built, without installing it."""

    def __init__(self, folder):
        self.folder = folder
        shutil.copytree(BUILT.parent / "postgres", folder / "extension")
        prefix = []
        if os.geteuid() == 0:
            shutil.chown(folder, "postgres")
            prefix = ["setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups"]
        subprocess.run([*prefix, POSTGRES / "initdb", "-N", "-A", "trust", "-U", "postgres", "-E", "UTF8", "--locale=C",
                        "-D", folder / "data"], check=True, stdout=subprocess.DEVNULL, cwd=folder)
        settings = {"listen_addresses": "", "unix_socket_directories": folder, "fsync": "off", "autovacuum": "off",
                    "extension_destdir": folder / "extension", "timezone": "UTC", "slipway_arrow.service": "",
                    "max_worker_processes": 16, "max_parallel_workers": 16}
        with open(folder / "log", "w") as log:
            self.process = subprocess.Popen(
                [*prefix, POSTGRES / "postgres", "-D", folder / "data", *(f"--{k}={v}" for k, v in settings.items())],
                stderr=log, cwd=folder, env=os.environ | sanitizer_preloaded(folder))
        poll(self._answers, "PostgreSQL to start")

    def _answers(self):
        with contextlib.suppress(psycopg2.OperationalError):
            self.session().close()
            return True

    def session(self, **parameters):
        return Session(self.folder, **parameters)

    def new_database(self, name, options=""):
        with contextlib.closing(self.session()) as sql:
            sql(f"CREATE DATABASE {name} TEMPLATE template0 STRATEGY file_copy {options}")
        with contextlib.closing(self.session(dbname=name)) as sql:
            sql("CREATE EXTENSION slipway_arrow")

    def close(self):
        self.process.send_signal(signal.SIGINT)
        self.process.wait(PATIENCE)
        log = (self.folder / "log").read_text(errors="replace")
        assert "terminating any other active server processes" not in log, log[-3000:]
