"""Drives real daemons through the commands, as a user would. conftest.py makes fixtures of these."""
import contextlib
import dataclasses
import functools
import json
import os
import pwd
import re
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
BUILT = Path(os.environ.get("SLIPWAY_BIN", REPOSITORY / "build/bin"))
CONFIGS = REPOSITORY / "tests/clusters"

# Only a test that fails waits this long.
PATIENCE = 90

# Two ordinary accounts that every Debian system has, so that the tests need not make any.
ALICE = "games"
BOB = "nobody"

UNFINISHED = {"PENDING", "RUNNING", "COMPLETING", "REQUEUED"}

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


@functools.cache
def sanitizer_runtime():
    """The library of the sanitizer that the programs were built with, if any."""
    found = re.search(r"/\S+/lib[at]san\.so\S*", subprocess.check_output(["ldd", BUILT / "slipway"], text=True))
    return found and found[0]


def has_thread_sanitizer():
    return "libtsan" in (sanitizer_runtime() or "")


def skip_if_sanitized():
    """For a test that installs the programs on another system."""
    if sanitizer_runtime():
        pytest.skip("a build with sanitizers is not for shipping")


@contextlib.contextmanager
def open_folder():
    """Other users can enter it, which they cannot pytest's tmp_path."""
    with tempfile.TemporaryDirectory(prefix="slipway-test-", dir="/tmp") as name:
        os.chmod(name, 0o755)
        yield Path(name).resolve()


def poll(probe, what=None, patience=PATIENCE):
    """Calls probe until it returns something true, and returns that."""
    deadline = time.monotonic() + patience
    pause = 0.005
    while not (result := probe()):
        assert time.monotonic() < deadline, f"gave up waiting for {what or probe.__code__}"
        time.sleep(pause)
        pause = min(pause * 1.5, 0.2)
    return result


def is_alive(pid):
    """A process shows as a zombie once its first thread has ended, while the others still hold its files and locks."""
    try:
        status = Path(f"/proc/{pid}/status").read_text(errors="replace")
    except (FileNotFoundError, ProcessLookupError):
        return False
    return not re.search(r"^State:\t[ZX].*^Threads:\t[01]$", status, re.M | re.S)


def processes_naming(folder):
    """The command lines that mention the folder, by process id. Daemons, shepherds and job scripts all do."""
    found = {}
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            words = (entry / "cmdline").read_text(errors="replace").split("\0")
            if any(word.endswith(str(folder)) or f"{folder}/" in word for word in words):
                found[int(entry.name)] = words
    return found


def wait_for(path):
    """Shell text that holds a job until the test makes the file."""
    return f"until [ -e {path} ]; do sleep 0.05; done"


@dataclasses.dataclass
class Cluster:
    """One machine's folder of a cluster, and a shell that is pointed at it."""

    bin: Path
    dir: Path
    work: Path  # Where commands run. Every user may write there.
    prefix: tuple = ()  # Goes before every command, to change its host or its user.
    up_options: tuple = ()
    children: list = dataclasses.field(default_factory=list)

    def as_user(self, name, groups=()):
        groups_option = "--groups=" + ",".join(map(str, groups)) if groups else "--clear-groups"
        become = ("setpriv", f"--reuid={name}", f"--regid={pwd.getpwnam(name).pw_gid}", groups_option,
                  "env", f"USER={name}", f"LOGNAME={name}")
        return dataclasses.replace(self, prefix=self.prefix + become)

    # Commands

    def environment(self):
        """Nothing is inherited. A real Slurm on PATH comes after ours, and could reach no cluster by accident."""
        sanitizers = {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}
        return {"PATH": f"{self.bin}:/usr/sbin:/usr/bin:/sbin:/bin", "SLIPWAY_DIR": str(self.dir),
                "SLURM_CONF": "/dev/null", "HOME": str(self.work), "LC_ALL": "C", "TZ": "UTC", **sanitizers}

    def _call(self, words, env, options):
        return {"args": [*self.prefix, *map(str, words)], "env": self.environment() | (env or {}), "cwd": self.work,
                "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}

    def attempt(self, *words, env=None, input="", timeout=PATIENCE, **options):
        """Runs a command, whatever its exit status."""
        return subprocess.run(**self._call(words, env, options), input=input, timeout=timeout)

    def run(self, *words, **options):
        """Runs a command that must succeed, and returns its output without the last line end."""
        result = self.attempt(*words, **options)
        assert result.returncode == 0, f"{words} exited with {result.returncode}:\n{result.stdout}{result.stderr}"
        return result.stdout.removesuffix("\n")

    def refused(self, *words, **options):
        """Runs a command that must fail by its own choice, and returns its standard error."""
        result = self.attempt(*words, **options)
        assert result.returncode > 0, f"{words} exited with {result.returncode}:\n{result.stdout}{result.stderr}"
        return result.stderr

    def start(self, *words, env=None, **options):
        """Starts a command in the background. It is killed, if need be, when the test ends."""
        self.children.append(subprocess.Popen(**self._call(words, env, {"stdin": subprocess.DEVNULL} | options)))
        return self.children[-1]

    # Jobs

    def submit(self, script, *options, **how):
        """Submits shell text, and returns the job's id as text."""
        return self.run("sbatch", "--parsable", *options, "--wrap", script, **how)

    def queue(self, columns, *options):
        return self.run("squeue", "-h", "-o", columns, *options).splitlines()

    def history(self, fields, *options):
        return self.run("sacct", "-anPX", "-o", fields, *options).splitlines()

    def show(self, job):
        """The record of scontrol show job, as a dictionary."""
        return dict(re.findall(r"([A-Z][\w/:]*)=(.*?)(?=\s+[A-Z][\w/:]*=|\s*$)",
                               self.run("scontrol", "show", "job", job), re.M))

    def await_state(self, job, state):
        poll(lambda: set(self.queue("%T", "-t", "all", "-j", job)) == {state}, f"job {job} to be {state}")

    def finish(self, job):
        """Waits until the job and its processes are gone, and returns sacct's 'State|ExitCode', a line a task."""
        poll(lambda: not UNFINISHED & set(self.queue("%T", "-t", "all", "-j", job)), f"job {job} to end")
        return "\n".join(self.history("State,ExitCode", "-j", job))

    def output(self, job):
        return (self.work / f"slurm-{job}.out").read_text()

    def await_file(self, name):
        """Waits for a whole line in a file of the working folder, and returns the file's text."""
        path = self.work / name
        poll(lambda: path.exists() and path.read_text().endswith("\n"), f"a line in {name}")
        return path.read_text()

    # Daemons, which go by the names of their pid files: controller, login, agent-NODE.

    def status(self):
        return json.loads(self.run("slipway", "status", "--json"))

    def node(self, name):
        return next((node for node in self.status()["nodes"] if node["name"] == name), {})

    def up(self):
        """Starts whatever is not running."""
        return self.run("slipway", "up", "--dir", self.dir, *self.up_options)

    def down(self):
        return self.run("slipway", "down", "--dir", self.dir)

    def start_daemon(self, *arguments):
        """Starts slipwayd by hand, with its log in log/by-hand.log."""
        self.run("mkdir", "-p", self.dir / "log")
        with open(self.dir / "log/by-hand.log", "a") as log:
            return self.start("slipwayd", *arguments, "--dir", self.dir, stdout=log, stderr=log)

    def pid(self, daemon):
        return int((self.dir / f"run/{daemon}.pid").read_text())

    def kill(self, daemon, number=signal.SIGKILL):
        pid = self.pid(daemon)
        assert pid in processes_naming(self.dir), f"the {daemon} is not running"
        os.kill(pid, number)
        poll(lambda: not is_alive(pid), f"the {daemon} to end")

    def restart(self, daemon):
        self.kill(daemon)
        self.up()

    def close(self):
        """Ends everything, prints the logs for pytest to show on failure, and fails if anything was left running."""
        try:
            self.down()
        finally:
            for child in self.children:
                child.kill()
                child.wait()
            for log in sorted(self.dir.glob("log/*.log")):
                print(f"--- {log}", *log.read_text(errors="replace").splitlines()[-30:], sep="\n")
            self._sweep()

    def _sweep(self):
        try:
            poll(lambda: not processes_naming(self.dir), "the cluster's processes to end", patience=15)
        finally:
            for pid, words in processes_naming(self.dir).items():
                print("left running:", *words)
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
