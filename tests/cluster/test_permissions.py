"""Every request and every message of an agent, from every kind of caller. docs/security.md has the rules."""
import contextlib
import itertools
import pwd
import signal
import sqlite3
import time

import pytest

from harness import ALICE, BOB, needs_root, poll, wait_for
from protocol import SCHEMA, Link, Message as M, application, ask, enrol, knock

# More accounts that every Debian system has.
USERS = {"owner": ALICE, "other": BOB, "coordinator": "news", "operator": "man", "admin": "lp"}

# The compute node has a job of the owner's and one of the admin's, and none of the operator's.
CALLERS = [*USERS, "compute as owner", "compute as admin", "compute as operator",
           "revoked as admin", "stranger as admin"]

ADMINS = {"admin"}
OPERATORS = ADMINS | {"operator"}
INSIDERS = ADMINS | {"owner", "compute as owner"}
PARTIES = INSIDERS | OPERATORS | {"coordinator"}
ON_LOGIN_HOSTS = set(USERS)
ANYBODY = ON_LOGIN_HOSTS | {"compute as owner", "compute as admin"}

CONFIG = """NodeName=edge CPUs=2 RealMemory=8000
            NodeName=spare CPUs=1
            PartitionName=closed Nodes=ALL AllowGroups=adm"""

FACTS = M("NodeFacts", hardware=M("Hardware", cpus=2, sockets=1, cores_per_socket=2, threads_per_core=1, memory=8000))


class Scene:
    """A cluster in which the owner has a job that runs, with a step. Its methods make what else a request needs."""

    def __init__(self, cluster):
        self.cluster, self.numbers = cluster, itertools.count(1)
        cluster.run("sacctmgr", "-i", input="\n".join([
            "add account lab", f"add user {','.join(USERS.values())} account=lab",
            f"add coordinator account=lab names={USERS['coordinator']}",
            f"modify user {USERS['operator']} set AdminLevel=Operator",
            f"modify user {USERS['admin']} set AdminLevel=Admin"]))
        self.job = self.start_job()
        self.hosts = {"compute": enrol(cluster, "edge", "compute"), "login": enrol(cluster, "door", "login"),
                      "revoked": enrol(cluster, "gone", "full"), "stranger": None}
        cluster.run("slipway", "hosts", "revoke", "gone")

        for user in (ALICE, USERS["admin"]):
            cluster.as_user(user).submit("true", "-w", "edge", "--no-requeue")
        with Link(cluster, self.hosts["compute"]) as link:
            link.greet(runs_jobs=True, facts=FACTS)
            assert [link.hear("RunOrder").struct for _ in range(2)] == ["RunOrder"] * 2
        poll(lambda: not cluster.node("edge")["connected"], "the node to be missed")
        poll(lambda: self.behind() <= {"edge", "spare"}, "the nodes to hold the configuration")

    def start_job(self):
        """Its script notes each SIGUSR1 and SIGUSR2."""
        script = ("trap 'echo USR1 >>signals' USR1; trap 'echo USR2 >>signals' USR2;"
                  f"srun sh -c 'echo >started; {wait_for('never')}' & {wait_for('never')}")
        job = self.cluster.as_user(ALICE).submit(script, "-w", "c1", "-A", "lab")
        self.cluster.await_file("started")
        return int(job)

    def behind(self):
        hosts = self.by("root", M("DescribeHosts"))
        views = [M("HostView", view) for view in hosts["hosts"]]
        return {M("Member", view["member"][0])["name"][0].decode() for view in views
                if view["is_node"] and view["config_version"] != hosts["config_version"]}

    def by(self, user, request):
        reply = ask(self.cluster, user, request)
        assert not is_refusal(reply), reply
        return reply

    def attempt(self, caller, request):
        if caller in USERS:
            return ask(self.cluster, USERS[caller], request)
        host, _, claimed = caller.partition(" as ")
        if host == "revoked":
            with Link(self.cluster, self.hosts[host]) as link:
                assert b"revoked" in link.greet().content
        with Link(self.cluster, self.hosts[host]) as link:
            if host == "compute":
                link.greet()
            return link.relay(USERS[claimed], request, group_names=["adm"])

    def records(self):
        """All of the store but what a refusal adds. An inquiry is answered after what came before it."""
        self.by("root", M("Diagnose"))
        address = f"file:{self.cluster.dir}/controller/store.db?mode=ro"
        with contextlib.closing(sqlite3.connect(address, uri=True)) as store:
            tables = {name for name, in store.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
            return {table: store.execute(f"SELECT * FROM {table}").fetchall()
                    for table in tables - {"commits", "events", "receipts", "sqlite_sequence"}}

    def name(self):
        return f"new{next(self.numbers)}"

    def held(self, **spec):
        return M("JobRef", id=self.by(ALICE, submission(**spec))["id"][0])

    def cancelled(self):
        job = self.held(requeue=True)
        self.by(ALICE, M("CancelJobs", filter=M("JobFilter", jobs=[job])))
        return job

    def held_by_admin(self):
        job = self.held()
        self.by("root", M("HoldJobs", jobs=[job]))
        return job

    def update(self, job=None, **values):
        return M("UpdateJobs", jobs=[job or self.held()], update=M("JobUpdate", **values))

    def edit_accounts(self, **records):
        accounts = M("Accounts", self.by("root", M("DescribeAccounts"))["accounts"][0])
        return M("EditAccounts", revision=accounts["revision"], put=M("Accounts", **records))

    def booking(self):
        start = int(time.time()) + 86400 * next(self.numbers)
        return M("BookNodes", period=M("Period", **{"from": start * 10**6, "until": (start + 60) * 10**6}), nodes=1)

    def config(self):
        return self.by("root", M("FetchConfig"))["text"][0]

    def new_host(self):
        enrol(self.cluster, name := self.name(), "login")
        return name

    def join_token(self):
        self.by("root", M("IssueToken", lifetime=3600))
        return M("TokenView", self.by("root", M("ListTokens"))["tokens"][-1])["id"][0]

    def api_token(self):
        return M("AccessToken", self.by(ALICE, M("IssueAccessToken", lifetime=3600))["token"][0])["id"][0]

    def key_of_connected_host(self):
        views = [M("HostView", view) for view in self.by("root", M("DescribeHosts"))["hosts"]]
        return next(M("Member", view["member"][0])["key"][0] for view in views if view["connected"] and view["is_node"])


def submission(**spec):
    return M("SubmitJob", spec=M("JobSpec", directory="/", account="lab", **spec), script="#!/bin/sh\n", hold=True)


def is_refusal(reply):
    return reply.struct == "Error" or (reply.struct == "JobsChanged" and not reply["count"])


DETACHED, RELEASE, USER_HOLD, ADMIN_HOLD, BATCH_SHELL, READ_OUTPUT = 2, 2, 1, 5, 1, 1

# The kind of request and what sets this one apart, who may make it, and the request. An admin may make them all, so a
# refusal is for want of the right and nothing else.
REQUESTS = {
    "SubmitJob": (ANYBODY, lambda s: submission()),
    "SubmitJob with a priority": (OPERATORS, lambda s: submission(priority=99)),
    "SubmitJob to a group's partition": (ADMINS, lambda s: submission(partitions=["closed"])),
    "CancelJobs": (PARTIES, lambda s: M("CancelJobs", filter=M("JobFilter", jobs=[s.held()]))),
    "SignalJobs": (PARTIES, lambda s: M("SignalJobs", filter=M("JobFilter", jobs=[M("JobRef", id=s.job)]),
                                        signal=signal.SIGUSR1, scope=BATCH_SHELL)),
    "HoldJobs": (PARTIES, lambda s: M("HoldJobs", jobs=[s.held()], action=USER_HOLD)),
    "HoldJobs as an admin": (OPERATORS, lambda s: M("HoldJobs", jobs=[s.held()], action=ADMIN_HOLD)),
    "HoldJobs to lift an admin's hold": (OPERATORS, lambda s: M("HoldJobs", jobs=[s.held_by_admin()], action=RELEASE)),
    "RequeueJobs": (PARTIES, lambda s: M("RequeueJobs", jobs=[s.cancelled()], hold=True)),
    "UpdateJobs": (PARTIES, lambda s: s.update(name="renamed")),
    "UpdateJobs to raise the limit": (OPERATORS, lambda s: s.update(s.held(time_limit=60), time_limit=120)),
    "UpdateJobs to lift an admin's hold": (OPERATORS, lambda s: s.update(s.held_by_admin(), priority=1)),
    "UpdateJobs with an admin's comment": (OPERATORS, lambda s: s.update(admin_comment="x")),
    "UpdateJobs with arguments": (INSIDERS, lambda s: s.update(arguments=b"")),
    "UpdateJobs with an environment": (INSIDERS, lambda s: s.update(environment=b"")),
    "UpdateJobs with a container": (INSIDERS, lambda s: s.update(
        terms=M("RunTerms", container=M("Container", image="x")))),
    "UpdateJobs with a folder": (INSIDERS, lambda s: s.update(directory="/tmp")),
    "UpdateJobs with an input": (INSIDERS, lambda s: s.update(input="/dev/null")),
    "UpdateJobs with an output": (INSIDERS, lambda s: s.update(output="/dev/null")),
    "UpdateJobs with a path for a name": (INSIDERS, lambda s: s.update(name="../x")),
    "CreateStep": (INSIDERS, lambda s: M("CreateStep", job=s.job, spec=M("StepSpec", time_limit=60, overlap=True))),
    "SignalStep": (PARTIES, lambda s: M("SignalStep", job=s.job, signal=signal.SIGUSR1)),
    "ReleaseJob": (INSIDERS, lambda s: M("ReleaseJob", job=s.held(kind=DETACHED)["id"])),
    "OpenVisit": (INSIDERS, lambda s: M("OpenVisit", job=s.job)),
    "OpenVisit for the output": (INSIDERS, lambda s: M("OpenVisit", job=s.job, purpose=READ_OUTPUT)),
    "MeasureJob": (INSIDERS, lambda s: M("MeasureJob", job=s.job, node="c1")),
    "FetchScript": (INSIDERS, lambda s: M("FetchScript", job=M("JobRef", id=s.job))),
    "SuspendJobs": (OPERATORS, lambda s: M("SuspendJobs", jobs=[M("JobRef", id=s.job)])),

    "EditAccounts beneath an account": (OPERATORS | {"coordinator"}, lambda s: s.edit_accounts(
        accounts=[M("Account", name=(name := s.name()))],
        associations=[M("Association", key=M("AssociationKey", account=name), parent="lab")])),
    "EditAccounts with a QOS": (ADMINS, lambda s: s.edit_accounts(qos=[M("Qos", name=s.name())])),
    "EditAccounts with a level": (ADMINS, lambda s: s.edit_accounts(users=[M("User", name=s.name(), level=2)])),
    "ChangeReservation": (OPERATORS, lambda s: M("ChangeReservation", update=M(
        "ReservationUpdate", start=(int(time.time()) + 3600) * 10**6, duration=60,
        nodes=b"\x0a\x02c2", users=b"\x0a\x04root"))),
    "BookNodes": (OPERATORS, Scene.booking),
    "CancelBookings": (OPERATORS, lambda s: M("CancelBookings", ids=s.by("root", s.booking())["id"])),
    "PurgeHistory": (ADMINS, lambda s: M("PurgeHistory")),

    "UpdateNodes": (ADMINS, lambda s: M("UpdateNodes", nodes=["spare"], comment="x")),
    "UpdatePartition": (ADMINS, lambda s: M("UpdatePartition", name="closed",
                                            settings=[M("KeyValue", key="MaxTime", value="60")])),
    "ApplyConfig": (ADMINS, lambda s: M("ApplyConfig", text=s.config(), overwrite=True)),
    "ReloadConfig": (ADMINS, lambda s: M("ReloadConfig")),
    "EditConfig": (ADMINS, lambda s: M("EditConfig", names=[s.name()])),
    "IssueToken": (ADMINS, lambda s: M("IssueToken", lifetime=3600)),
    "ListTokens": (ADMINS, lambda s: M("ListTokens")),
    "RevokeToken": (ADMINS, lambda s: M("RevokeToken", id=s.join_token())),
    "RevokeHost": (ADMINS, lambda s: M("RevokeHost", name=s.new_host())),
    "IssueAccessToken": (ON_LOGIN_HOSTS, lambda s: M("IssueAccessToken", lifetime=3600)),
    "RevokeAccessToken": (INSIDERS, lambda s: M("RevokeAccessToken", id=s.api_token())),

    "ListEvents": (OPERATORS, lambda s: M("ListEvents", limit=1)),
    "ExamineStore": (OPERATORS, lambda s: M("ExamineStore")),
    "ExamineHost": (OPERATORS, lambda s: M("ExamineHost", key=s.key_of_connected_host())),
    "Diagnose to reset": (OPERATORS, lambda s: M("Diagnose", reset=True)),
    "AwaitJob": (ANYBODY, lambda s: M("AwaitJob", job=s.cancelled()["id"])),
    "AwaitRun": (ANYBODY, lambda s: M("AwaitRun", job=s.job)),
    "ExplainJob": (ANYBODY, lambda s: M("ExplainJob", job=s.held())),
    **{kind: (ANYBODY, lambda s, kind=kind: M(kind)) for kind in (
        "ListJobs", "ListHistory", "DescribeCluster", "DescribeAccounts", "SummarizeUsage", "FetchConfig",
        "ListConfigs", "DescribeShares", "ListReserves", "ListPriorities", "Diagnose", "DescribeHosts",
        "ListAccessTokens")},
}

MEMBERS = {"login", "compute"}
HOSTS = MEMBERS | {"revoked", "stranger"}

# Whom the controller hears out. Those that name a run name one of another node, so none may change anything.
MESSAGES = {
    "Enrol": (set(), lambda s: application("guess", "0" * 32)[1]),
    "Hello": (set(), lambda s: M("Hello", protocol=1, runs_jobs=True)),  # A member has already said one.
    "RelayedCall": (MEMBERS, lambda s: M("RelayedCall")),
    "EndReport": ({"compute"}, lambda s: M("EndReport", end=M("RunEnded", run=M("RunId", job=s.job)))),
    "ClientGone": (MEMBERS, lambda s: M("ClientGone", run=M("RunId", job=s.job, step=0))),
    "NodeHealth": (MEMBERS, lambda s: M("NodeHealth")),
    "LocateNode": (MEMBERS, lambda s: M("LocateNode", node="c1")),
    "ConfigHeld": (MEMBERS, lambda s: M("ConfigHeld")),
    "RebootFailed": ({"compute"}, lambda s: M("RebootFailed", why="x")),
    "Leave": ({"compute"}, lambda s: M("Leave")),
    "Measured": (set(), lambda s: M("Measured", number=1)),  # Nobody has been asked.
    "Examined": (set(), lambda s: M("Examined", number=1)),
    "Ping": (HOSTS, lambda s: M("Ping")),
    "AskStanding": (HOSTS, lambda s: M("AskStanding")),
}


@pytest.fixture
def scene(make_cluster):
    cluster = make_cluster(extra="ContainerEngine=podman\nMinJobAge=3600")
    path = cluster.up_options[1]
    path.write_text(f"{path.read_text()}\n{CONFIG}\n")
    cluster.run("slipway", "config", "apply", path)
    # The test itself plays that node.
    poll(lambda: cluster.node("edge").get("connected"), "the emulated node")
    cluster.kill("agent-edge")
    poll(lambda: not cluster.node("edge")["connected"], "the node to be missed")
    yield Scene(cluster)
    # Its jobs never started, so it would never report their end.
    cluster.run("slipway", "hosts", "revoke", "edge")


def test_every_kind_of_request_and_message_has_a_row():
    kinds = {kind for family in SCHEMA.alternatives("Request") for kind in SCHEMA.alternatives(family)}
    assert {row.split()[0] for row in REQUESTS} == kinds
    assert set(MESSAGES) == set(SCHEMA.alternatives("ToController"))


@needs_root
def test_a_request_without_the_right_is_refused_and_changes_nothing(scene):
    for row, (allowed, make) in REQUESTS.items():
        request = make(scene)
        assert request.struct == row.split()[0]
        before = scene.records()
        for caller in set(CALLERS) - allowed:
            assert is_refusal(scene.attempt(caller, request)), f"{row} by {caller}"
        assert scene.records() == before, row

    # A signal is in no record. One that was let through would have come before this.
    scene.cluster.run("scancel", "--batch", "--signal=USR2", scene.job)
    assert scene.cluster.await_file("signals") == "USR2\n"


@needs_root
def test_a_request_with_the_right_is_carried_out(scene):
    # Nothing that is released may start, and so be too late for what follows.
    scene.cluster.run("scontrol", "update", "PartitionName=normal", "State=DOWN")
    for row, (allowed, make) in REQUESTS.items():
        for caller in sorted(allowed):
            reply = scene.attempt(caller, make(scene))
            assert not is_refusal(reply), f"{row} by {caller}: {reply}"
            if row == "SuspendJobs":
                scene.cluster.run("scontrol", "resume", scene.job)
            elif row == "ChangeReservation":
                scene.cluster.run("scontrol", "delete", f"Reservation={reply['name'][0].decode()}")


@needs_root
def test_a_host_is_heard_only_on_what_is_its_own(scene):
    for (kind, (heard, make)), host in itertools.product(MESSAGES.items(), sorted(HOSTS)):
        poll(lambda: not scene.cluster.node("edge")["connected"], "the node to be missed")
        with Link(scene.cluster, scene.hosts[host]) as link:
            if host in MEMBERS:
                assert link.greet(runs_jobs=True, facts=FACTS).struct == "Welcome"
            before = scene.records()
            link.say(make(scene))
            if host in heard:
                link.say(M("Ping"))
            assert link.hear("Ping").struct == ("Ping" if host in heard else "Error"), f"{kind} from {host}"
            after = scene.records()
        # Only its own node's records may change, as when it is hung up on and so is out of service.
        changed = {(table, row[0]) for table in after for row in set(after[table]) ^ set(before[table])}
        own = {("nodes", b"edge"), ("node_periods", b"edge")} if host == "compute" else set()
        assert changed <= own, f"{kind} from {host}"


@needs_root
def test_a_job_belongs_to_its_caller_whoever_it_names(scene):
    root = M("Identity", uid=0, name="root")
    for caller in ("owner", "compute as owner"):
        job = scene.attempt(caller, submission(owner=root, admin_comment="forged"))["id"][0]
        assert scene.cluster.queue("%U", "-j", job) == [str(pwd.getpwnam(ALICE).pw_uid)]
        assert "forged" not in scene.cluster.run("scontrol", "show", "job", job)


@needs_root
def test_a_stream_opens_only_with_its_pass(scene):
    with knock(scene.cluster.dir / "run/streams.sock", BOB) as door:
        door.send(M("OpenStream", **{"node": "c1", "run": M("RunId", job=scene.job, step=0), "pass": M("Key", low=1)}))
        assert door.receive() is None
    assert scene.cluster.run("squeue", "-h", "-s", "-o", "%i", "-j", scene.job).split()[0] == f"{scene.job}.0"
