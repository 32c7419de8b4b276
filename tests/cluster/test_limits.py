"""Each limit of docs/limits.md, at its value and past it. Commands and daemons run under a cap on their memory."""
import contextlib
import dataclasses
import gzip
import os
import resource
import signal
import socket
import struct

import pytest

from harness import ALICE, BOB, PATIENCE, needs_root, poll, sanitizer_runtime
from http_api import Api
from protocol import Message as M, call_of, framed

MIB = 1 << 20


def capped(cluster):
    """A sanitizer reserves terabytes of addresses, and so gets no cap."""
    cap = () if sanitizer_runtime() else ("prlimit", f"--as={256 * MIB}")
    return dataclasses.replace(cluster, prefix=cluster.prefix + cap)


def cap_daemon(cluster, daemon):
    """It has reserved much already for its threads, so the cap is on what it adds."""
    if not sanitizer_runtime():
        with open(f"/proc/{cluster.pid(daemon)}/statm") as figures:
            size = int(figures.read().split()[0]) * resource.getpagesize()
        resource.prlimit(cluster.pid(daemon), resource.RLIMIT_AS, (size + 1024 * MIB,) * 2)


@pytest.fixture
def user(cluster):
    """Whatever a test does, the daemons must outlive it."""
    daemons = {name: cluster.pid(name) for name in ("controller", "login")}
    for name in daemons:
        cap_daemon(cluster, name)
    yield capped(cluster)
    assert cluster.finish(cluster.submit("true")) == "COMPLETED|0:0"
    assert daemons == {name: cluster.pid(name) for name in daemons}


def script_of(size):
    return "#!/bin/sh\ntrue\n".ljust(size, "#")


def call(kind, content=b"", **values):
    return framed(call_of(M(kind, content, **values)))


def submission(spec=None, **values):
    return call("SubmitJob", spec=M("JobSpec", directory="/", **spec or {}), **values)


DESCRIBE_CLUSTER = call("DescribeCluster")


def knock(cluster, first_bytes=b"", door="agent.sock"):
    """Calls as a command would, but with none of a command's own checks."""
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(str(cluster.dir / "run" / door))
    connection.settimeout(PATIENCE)
    with contextlib.suppress(BrokenPipeError, ConnectionResetError):
        connection.sendall(first_bytes)
    return connection


def answer_on(connection):
    with connection, connection.makefile("rb") as stream:
        return stream.read(struct.unpack("<I", stream.read(4))[0])


def ask(cluster, message):
    return answer_on(knock(cluster, message))


@pytest.fixture
def connections():
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with contextlib.ExitStack() as stack:
        yield stack


def test_a_script(user):
    for command in (("sbatch", "-H"), ("qsub", "-h")):
        user.run(*command, input=script_of(4 * MIB))
        assert "larger than 4194304 bytes" in user.refused(*command, input=script_of(4 * MIB + 1))
        assert "larger than 4194304 bytes" in user.refused(*command, "/dev/zero")
    assert b"a script may have at most 4194304 bytes" in ask(user, submission(script="#" * (4 * MIB + 1)))
    assert Api.of(user).refused("POST", "jobs", {"script": script_of(4 * MIB + 1), "directory": "/"}) == \
        "413 a script may have at most 4194304 bytes"


def test_an_environment(user):
    refusal = "an environment may have at most 4194304 bytes"
    variable = b"A=".ljust(4 * MIB - 1, b"x")
    assert b"at most" not in ask(user, submission(environment=[variable], hold=True))
    assert refusal.encode() in ask(user, submission(environment=[variable + b"x"]))
    assert refusal in user.refused("sbatch", "--export-file=/dev/zero", "--wrap=true")

    large = {"A": "x" * 100_000}
    assert refusal in user.refused("qsub", "-v", ",".join("A" * 20_000), input="true", env=large)
    user.submit("true", "-H", "--export=" + ",".join(["ALL", "A"] * 10_000), env=large)


def test_the_texts_of_a_job(user):
    job = user.submit("true", "-H", "-J", "n" * 1024, "--comment", "c" * 4096)
    queues = ",".join(f"q{number}" for number in range(1001))
    for words, refusal in [(("sbatch", "-J", "n" * 1025, "--wrap=true"), "a job's name may have at most 1024 bytes"),
                           (("sbatch", "--comment", "c" * 4097, "--wrap=true"), "a comment may have at most 4096"),
                           (("srun", "-J", "n" * 1025, "true"), "a job's name may have at most 1024 bytes"),
                           (("scontrol", "update", f"JobId={job}", "Comment=" + "c" * 4097), "at most 4096 bytes"),
                           (("qsub", "-b", "y", "-o", "o" * 4097, "true"), "a path may have at most 4096 bytes"),
                           (("qsub", "-b", "y", "-q", queues, "true"), "at most 1000 queues")]:
        assert refusal in user.refused(*words)
    pairs = ",".join(f"a{number}=1" for number in range(300_000))
    assert "at most 1000 resources" in user.refused("qsub", input=f"#$ -l {pairs}")
    assert "at most 1000 context variables" in user.refused("qsub", input=f"#$ -ac {pairs}")
    assert user.queue("%k", "-j", job) == ["c" * 4096]
    assert b"a description may have at most 4194304" in ask(user, submission({"arguments": ["a" * 4 * MIB]}))


def test_arrays_and_dependencies(user):
    array = user.submit("true", "-H", "--array=0-1000000")
    assert "Invalid job array specification" in user.refused("sbatch", "--array=0-1000001", "--wrap=true")
    assert "Invalid job array specification" in user.refused("sbatch", "-a", "0-4000000," * 9999, "--wrap=true")
    assert "at most 100000 ranges" in user.refused("sbatch", "--array=0-600000:2,0-600000:3", "--wrap=true")
    assert "task numbers must be below 1000001" in user.refused("qsub", "-t", "1-1000001", input="true")
    assert "at most 20000000 array tasks" in user.refused("scontrol", "hold", ",".join([f"{array}_[0-999999]"] * 21))

    refusal = "a job may have at most 100000 dependencies"
    user.submit("true", f"--dependency=afterok:{array}_[1-100000]")
    assert refusal in user.refused("sbatch", f"--dependency=afterok:{array}_[0-100000]", "--wrap=true")
    assert refusal in user.refused("sbatch", "-d", "afterok" + f":{array}_[1-9999]" * 5000, "--wrap=true")
    assert refusal in user.refused("qsub", input="#$ -hold_jid " + ",".join(map(str, range(1, 100_002))))
    assert refusal.encode() in ask(user, submission(dependencies=M("Dependencies", conditions=[b""] * 100_001)))


def test_host_lists(user):
    assert user.run("scontrol", "show", "hostnames", "r[1-1000]n[1-1000]").count("\n") == 999_999
    for hosts in ("n[0-1000000]", "n[1-4000000000]", "a[1-9999]b[1-9999]c[1-9999]", "n" * 200 + "[1-999999]"):
        for words in (("sbatch", "--wrap=true", "-x"), ("srun", "-w"), ("slipway", "nodes")):
            assert "a host list may name at most 1000000 hosts" in user.refused(*words, hosts)
    assert "larger than 4194304 bytes" in user.refused("sbatch", "-F", "/dev/zero", "--wrap=true")
    assert Api.of(user).refused("GET", "jobs?node=n[0-1000000]").startswith("413 a host list may name at most")
    assert "a filter may have at most 10000 names" in user.refused("squeue", "-n", ",".join("n" * 10_001))


def test_expressions_and_formats(user):
    user.submit("true", "-H", "--comment=x")
    assert "a constraint may nest 8 deep" in user.refused("sbatch", "-C", "(" * 9 + "a" + ")" * 9, "--wrap=true")
    assert "multiply out" in user.refused("sbatch", "-C", "(a|b)&" * 9 + "c&" * 2000 + "d", "--wrap=true")
    assert "a binding may have at most 500000" in user.refused("srun", "--cpu-bind=map_cpu:" + "0*65536," * 9999, "id")

    assert user.queue("%k" * 1000) == ["x" * 1000]
    for words in (("squeue", "-o", "%65535i" * 1001), ("sinfo", "-o", "%65535P" * 1001),
                  ("sacct", "-o", "all%32767," * 9999)):
        assert "a format may have at most 1000 columns" in user.refused(*words)


def test_options_and_files_of_them(user, work):
    refusal = "may have at most 10000 options"
    user.run("sbatch", input="#!/bin/sh\n" + "#SBATCH -H\n" * 10_000)
    user.run("sbatch", "-H", "-xc2", input="#!/bin/sh\n" + "#SBATCH -x n[1-999999]\n" * 10_000)
    for directives in ("#SBATCH -H\n" * 10_001, "#SBATCH -" + "H" * 4_000_000, "#SBATCH -H -J\n" * 250_000):
        assert refusal in user.refused("sbatch", input="#!/bin/sh\n" + directives)
    user.run("qsub", input="#$ -h\n" * 10_000)
    assert refusal in user.refused("qsub", input="#$ -h\n" * 10_001)
    assert refusal in Api.of(user).refused("POST", "jobs", {"script": "#!/bin/sh\n", "directory": "/",
                                                            "options": ["-H"] * 10_001})

    for level in range(40):
        (work / f"level{level}").write_text(f"-@ level{level + 1}\n" * 2)
    (work / "level40").write_text("-h\n")
    user.run("qsub", *["-@", "level40"] * 100, input="true")
    assert "at most 100 files of options" in user.refused("qsub", "-@", "level0", input="true")


def test_a_file_of_programs(user, work):
    (work / "ranks").write_text("".join(f"{rank} a\n" for rank in range(400_000)) + "7 b\n")
    assert "Duplicate record for task 7" in user.refused("srun", "--multi-prog", "ranks")
    assert "larger than 4194304 bytes" in user.refused("srun", "--multi-prog", "/dev/zero")


def test_a_configuration(shell, work):
    def refusal(text):
        (work / "slurm.conf").write_text(text)
        result = capped(shell).attempt("slipway", "config", "check", "slurm.conf")
        assert result.returncode == 1
        return result.stdout + result.stderr

    for level in range(17):
        (work / f"level{level}").write_text(f"Include level{level + 1}\n")
        (work / f"fork{level}").write_text(f"Include fork{level + 1}\n" * 9 if level < 9 else "")
    (work / "level17").write_text("NodeName=c1\n")
    assert "nodes 1" in capped(shell).run("slipway", "config", "check", "level1")
    assert "too many nested includes: 16 at most" in refusal("Include level2\nInclude level1\n")
    assert "at most 10000 Include lines" in refusal("Include fork0\n")
    (work / "large").write_text("#" * MIB)
    assert "a configuration may have at most 8388608 bytes" in refusal("Include large\n" * 5000)
    assert "a configuration may have at most 500000 lines" in refusal("\n" * 500_001)


def test_a_trace(shell, work):
    for content, count, refusal in [(b" ", 2049, "it unpacks to over 2048 MiB"), (b"\n", 20, "at most 20000000 lines")]:
        (work / "trace.gz").write_bytes(gzip.compress(content * MIB) * count)
        assert refusal in capped(shell).refused("slipway", "simulate", "trace.gz", "--out", "out.swf")


def test_messages(user):
    assert b"a request may have at most 16777216 bytes" in ask(user, struct.pack("<I", 16 * MIB + 1))
    empty_reference = bytes(M("HoldJobs", jobs=[b""]))
    assert b"the lists in the request are too long" in ask(user, call("HoldJobs", empty_reference * 4 * MIB))
    assert b"a length of time is out of range" in ask(user, submission({"time_limit": 2**63 - 1}))
    assert b"does not know" in ask(user, submission({"kind": 99}))


@pytest.mark.parametrize("message, refusal", [
    (call("ChangeReservation", update=M("ReservationUpdate", start=2**63 - 1)), b"a date is out of range"),
    (call("ChangeReservation", update=M("ReservationUpdate", duration_change=2**63)), b"time is out of range"),
    (call("ChangeReservation", update=M("ReservationUpdate", recurrence=99)), b"does not know"),
    (call("UpdateNodes", nodes="c1", action=99), b"does not know"),
    (call("UpdateNodes", nodes="c1", reason="x" * 4097), b"a reason may have at most 4096 bytes"),
    (call("IssueToken", lifetime=-1), b"time is out of range"),
    (call("PurgeHistory", age=-1), b"time is out of range"),
], ids=["start", "duration", "recurrence", "action", "reason", "lifetime", "age"])
def test_an_admins_values(user, message, refusal):
    assert refusal in ask(user, message)


@needs_root
def test_one_users_connections_keep_no_other_out(user, connections):
    most = min(1024, resource.prlimit(user.pid("login"), resource.RLIMIT_NOFILE)[0] // 4)
    *_, last = (connections.enter_context(knock(user)) for _ in range(most))
    assert f"you already have {most} commands waiting" in user.refused("sinfo", env={"SLIPWAY_TIMEOUT": "0"})
    assert user.as_user(ALICE).queue("%i") == []
    last.sendall(DESCRIBE_CLUSTER)
    assert b"normal" in answer_on(last)
    connections.close()


def test_calls_count_until_they_are_answered(user):
    os.kill(user.pid("controller"), signal.SIGSTOP)
    try:
        for _ in range(1024):
            knock(user, DESCRIBE_CLUSTER).close()
        assert b"commands waiting" in ask(user, DESCRIBE_CLUSTER)
    finally:
        os.kill(user.pid("controller"), signal.SIGCONT)
    poll(lambda: b"normal" in ask(user, DESCRIBE_CLUSTER), "the calls to be answered")


@pytest.mark.parametrize("door", ["agent.sock", "streams.sock"])
def test_large_messages_under_way(user, connections, door):
    # It is more than a socket holds, so the agent has seen the length by the time that it has been sent.
    beginning = struct.pack("<I", 16 * MIB) + bytes(MIB)
    for _ in range(16):
        connections.enter_context(knock(user, beginning, door))
    assert b"already have 256 MiB under way" in answer_on(knock(user, beginning, door))
    assert user.queue("%i") == []
    connections.close()
    user.run("sbatch", "-H", input=script_of(MIB))


def test_many_questions_at_once_are_all_answered(user, connections):
    questions = [message for _ in range(80) for message in (
        DESCRIBE_CLUSTER, call("DescribeShares"), submission(script="#!/bin/sh\n", test_only=True))]
    waiting = [connections.enter_context(knock(user, message)) for message in questions]
    replies = [M.out_of("Reply", answer_on(connection)) for connection in waiting]
    assert [reply for reply in replies if reply.struct == "Error"] == []


def test_large_http_requests_under_way(user, connections):
    api = Api.of(user)

    def begin_upload():
        connection = connections.enter_context(contextlib.closing(api.connect()))
        connection.request("POST", "/api/v1/jobs", headers={
            "Authorization": f"Bearer {api.token}", "Content-Length": 8 * MIB, "Expect": "100-continue"})
        return connection.sock.recv(12, socket.MSG_PEEK).split()[1]

    assert [begin_upload() for _ in range(33)] == [b"100"] * 32 + [b"429"]
    api.get("jobs")


@needs_root
def test_the_rate_of_requests(make_cluster):
    cluster = make_cluster(extra="MaxRequestRate=1")
    alice, bob = cluster.as_user(ALICE), cluster.as_user(BOB)
    api = Api.of(alice)
    refusal = "more requests than MaxRequestRate allows: 1 a second"

    loop = "for _ in $(seq 30); do sinfo & done; wait"
    poll(lambda: refusal in alice.attempt("sh", "-c", loop, env={"SLIPWAY_TIMEOUT": "0"}).stderr, "a refusal")
    poll(lambda: api.ask("POST", "jobs/999/cancel")[0] == 429, "a refusal")

    bob.submit("true", "-H", env={"SLIPWAY_TIMEOUT": "0"})
    for _ in range(15):
        cluster.run("sinfo", env={"SLIPWAY_TIMEOUT": "0"})
    alice.submit("true", "-H")
