"""Logins through a real sshd with pam_slipway."""
import dataclasses
import os
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from confinement import SHOW_CPUS, cgroup_folders, is_stopped, require, use_memory
from harness import ALICE, BOB, PATIENCE, Cluster, is_alive, poll, processes_naming, wait_for
from openssh import OpenSsh, needs_openssh

pytestmark = needs_openssh

DENIED = "Access denied by pam_slipway: "

# It has neither the login's session, nor a parent in it, nor any regard for polite signals.
LEAVE_BEHIND = """setsid sh -c 'trap "" HUP TERM; sleep 300 & echo $! >left' >/dev/null 2>&1"""

HIDE_CGROUPS = ("unshare", "--mount", "sh", "-ec", 'mount -t tmpfs -o ro none /sys/fs/cgroup; exec "$@"', "sh")


@dataclasses.dataclass
class Desk:
    """A user on a host from which the nodes can be reached."""

    cluster: Cluster
    shell: Cluster
    openssh: OpenSsh

    def as_user(self, name):
        return Desk(self.cluster.as_user(name), self.shell.as_user(name), self.openssh)

    def start_job(self, *options, until="end", **how):
        job = self.cluster.submit(f"echo $$ >script-$SLURM_JOB_ID; {wait_for(until)}", *options, **how)
        self.cluster.await_file(f"script-{job}")
        return job

    def run(self, node, text, *options):
        return self.shell.run(*self.openssh.command(node, text, options=options))

    def refused(self, node, *options):
        result = self.shell.attempt(*self.openssh.command(node, "touch got-in", options=options))
        assert result.returncode in (254, 255) and not (self.shell.work / "got-in").exists()
        return result.stdout + result.stderr

    def stay(self, node):
        """Logs in for long, and returns the client and the id of the login's process."""
        client = self.shell.start(*self.openssh.command(node, "echo $$; exec sleep 300"))
        return client, int(client.stdout.readline())

    def leave_process(self, node):
        self.run(node, LEAVE_BEHIND)
        return int(self.cluster.await_file("left"))


@pytest.fixture
def openssh(folder, work, network):
    made = OpenSsh(folder, work)
    yield made
    made.print_logs()


@pytest.fixture
def open_nodes(network, openssh):
    """Gives nodes of a cluster on this machine a host with an sshd each, and returns root's desk."""
    def open_(cluster, *nodes, arguments="dir={dir} node={node}", **how):
        hosts = [network.host(f"h{number}") for number in range(len(nodes))]
        for host, node in zip(hosts, nodes):
            openssh.introduce(dataclasses.replace(host, name=node))
            openssh.serve(host, arguments.format(dir=cluster.dir, node=node), **how)
        return Desk(cluster, network.host("desk"), openssh)
    return open_


@pytest.fixture
def alice(cluster, open_nodes):
    return open_nodes(cluster, "c1").as_user(ALICE)


@pytest.fixture(params=["cgroups", "no_cgroups"])
def either(request, make_cluster, open_nodes):
    """Alice's desk at root's cluster, and then at one that may not make cgroups."""
    cluster = make_cluster(start=False)
    if request.param == "cgroups":
        cluster.up()
        require(cluster, "c1", "memory")
    else:
        dataclasses.replace(cluster, prefix=HIDE_CGROUPS).up()
        assert cluster.node("c1")["enforced"] == []
    return open_nodes(cluster, "c1").as_user(ALICE)


def memory_cgroup(pid):
    folders = cgroup_folders(pid)
    return folders["memory"] if "memory" in folders else folders[""].parent


def keepers(cluster):
    return [pid for pid, words in processes_naming(cluster.dir).items() if words[0].endswith("/slipway-login")]


# Who gets in

def test_only_the_owner_gets_in_and_only_on_the_jobs_nodes_while_it_runs(cluster, open_nodes, work):
    root = open_nodes(cluster, "c1", "c2")
    alice = root.as_user(ALICE)
    job = alice.start_job("-w", "c1")
    assert alice.run("c1", "echo $(id -un) $SLURM_JOB_ID") == f"{ALICE} {job}"
    assert DENIED + "you have no running job on c1" in root.as_user(BOB).refused("c1")
    assert DENIED + "you have no running job on c2" in alice.refused("c2")
    assert root.run("c1", "echo $(id -un) ${SLURM_JOB_ID-outside}") == "root outside"

    (work / "end").touch()
    assert cluster.finish(job) == "COMPLETED|0:0"
    assert DENIED + "you have no running job on c1" in alice.refused("c1")


def test_a_grid_engine_job_must_ask_for_logins(alice):
    def qsub(name, *options):
        job = alice.cluster.run("qsub", "-terse", "-cwd", "-S", "/bin/sh", "-l", "hostname=c1", *options,
                                input=f"echo $TMPDIR >{name}; {wait_for('end')}")
        return job, alice.cluster.await_file(name).strip()

    qsub("closed")
    assert DENIED + "your job on c1 was submitted without -l USE_SSH=1" in alice.refused("c1")
    job, scratch = qsub("open", "-l", "USE_SSH=1")
    qsub("newer")
    assert alice.run("c1", "echo $JOB_ID $TMPDIR $SGE_LOCALDIR $SGE_O_PATH; cat $SGE_JOB_HOSTLIST") == (
        f"{job} {scratch} {scratch}\nc1")


@pytest.mark.parametrize("method", ["keyboard-interactive", "password"])
def test_logins_without_a_key_are_checked_and_adopted_too(alice, method):
    alice.shell.prefix += ("env", "SSH_ASKPASS=/bin/echo", "SSH_ASKPASS_REQUIRE=force")
    options = ("-o", f"PreferredAuthentications={method}", "-o", "NumberOfPasswordPrompts=1")
    assert DENIED + "you have no running job" in alice.refused("c1", *options)
    job = alice.start_job("-w", "c1")
    assert alice.run("c1", "echo $SLURM_JOB_ID", *options) == job


def test_the_session_stage_refuses_by_itself(cluster, open_nodes):
    """As it must if the job ends between the two stages."""
    alice = open_nodes(cluster, "c1", stages=["session"]).as_user(ALICE)
    assert DENIED + "you have no running job on c1" in alice.refused("c1")


def test_the_stack_can_let_admins_by(cluster, open_nodes):
    root = open_nodes(cluster, "c1", admins=True)
    assert root.as_user(BOB).run("c1", "id -un") == BOB
    assert DENIED in root.as_user(ALICE).refused("c1")


@pytest.mark.parametrize("arguments, why", [
    ("dir={dir} node=c9", "there is no node 'c9' in /"),
    ("dir={dir} nod=c1", "the module takes dir=/PATH and node=NAME, and not 'nod=c1'"),
    ("dir={dir} node=c1", "slipway-login, which must be beside the module, gave no answer"),
], ids=["node", "argument", "program"])
def test_a_wrong_set_up_admits_only_root(cluster, open_nodes, folder, arguments, why):
    module = shutil.copy(cluster.bin / "pam_slipway.so", folder) if "slipway-login" in why else None
    root = open_nodes(cluster, "c1", arguments=arguments, module=module)
    root.as_user(ALICE).start_job("-w", "c1")
    assert DENIED + why in root.as_user(ALICE).refused("c1")
    assert root.run("c1", "id -un") == "root"


def test_a_personal_cluster_lets_nobody_in(make_cluster, open_nodes):
    cluster = make_cluster(owner=ALICE)
    alice = dataclasses.replace(open_nodes(cluster, "c1").as_user(ALICE), cluster=cluster)
    alice.start_job("-w", "c1")
    assert DENIED + "the agent of c1 does not run as root" in alice.refused("c1")


def test_a_login_waits_for_the_prolog(make_cluster, open_nodes, work):
    (work / "prolog").write_text(f"#!/bin/sh\necho >{work}/began; {wait_for(work / 'go')}; echo done >{work}/ready")
    (work / "prolog").chmod(0o755)
    alice = open_nodes(make_cluster(extra=f"Prolog={work}/prolog"), "c1").as_user(ALICE)
    alice.cluster.submit(wait_for("end"), "-w", "c1")
    alice.cluster.await_file("began")
    client = alice.shell.start(*alice.openssh.command("c1", "cat ready"))
    poll(lambda: keepers(alice.cluster), "the login to be checked")
    (work / "go").touch()
    assert client.communicate(timeout=PATIENCE)[0] == "done\n"


# What a login has

def test_a_login_has_the_jobs_variables_and_none_of_the_submitters(alice):
    job = alice.start_job("-w", "c1", "--gres=gpu:1", env={"SECRET": "1", "TMPDIR": "/mine", "LD_BIND_NOW": "1"})
    variables = dict(line.split("=", 1) for line in alice.run("c1", "env").splitlines())
    assert (variables["SLURM_JOB_ID"], variables["CUDA_VISIBLE_DEVICES"]) == (job, "0")
    assert Path(variables["TMPDIR"]).name.startswith(f"job{job}.") and Path(variables["TMPDIR"]).owner() == ALICE
    assert not {"SECRET", "LD_BIND_NOW"} & set(variables)
    assert alice.run("c1", f"{alice.cluster.bin}/srun printenv SLURM_JOB_ID") == job


def test_a_login_shares_the_jobs_memory_and_is_the_one_to_be_killed_for_it(alice, work):
    require(alice.cluster, "c1", "memory")
    job = alice.start_job("-w", "c1", "--mem=50M")
    _, login = alice.stay("c1")
    script = int(alice.cluster.await_file(f"script-{job}"))
    assert memory_cgroup(login).parent == memory_cgroup(script)

    assert alice.run("c1", f"{use_memory(10)}; echo $?; {use_memory(200)}; echo $?") == "0\n137"
    (work / "end").touch()
    assert alice.cluster.finish(job) == "COMPLETED|0:0"


def test_a_login_has_only_the_jobs_cpus_and_gpus(real, open_nodes, work):
    node = socket.gethostname().partition(".")[0]
    if len(os.sched_getaffinity(0)) < 2 or os.statvfs(work).f_flag & os.ST_NODEV:
        pytest.skip("needs two CPUs, and a /tmp that allows devices")
    alice = open_nodes(require(require(real, node, "cpus"), node, "devices"), node).as_user(ALICE)
    job = alice.start_job("-c1", "--mem=100M", "--gres=gpu:1")
    script = alice.cluster.await_file(f"script-{job}").strip()
    own, jobs = alice.run(node, f"{SHOW_CPUS}; {SHOW_CPUS.replace('self', script)}").split()
    assert own == jobs and own.isdigit()
    assert alice.run(node, "for gpu in gpu0 gpu1; do head -c1 $gpu >/dev/null && echo $gpu; done; true") == "gpu0"


def test_terminals_and_file_copies_work(alice, work):
    alice.start_job("-w", "c1")
    assert alice.run("c1", "tty", "-tt").startswith("/dev/pts/")
    (work / "sent").write_bytes(os.urandom(300_000))
    for copy, protocol in [("by-sftp", "-s"), ("by-scp", "-O")]:
        alice.shell.run("scp", "-F", alice.openssh.config, protocol, "sent", f"c1:{copy}")
        assert (work / copy).read_bytes() == (work / "sent").read_bytes()


def test_a_login_joins_the_newest_job_unless_it_comes_from_a_node_of_another(site, openssh):
    head, n1, n2 = site
    openssh.introduce(*site)
    openssh.serve(n2, f"dir={n2.dir}")
    alice = Desk(head, head, openssh).as_user(ALICE)
    from_n1 = " ".join(map(str, openssh.command("n2", "printenv SLURM_JOB_ID SLURMD_NODENAME")))
    wide = alice.cluster.submit(f"{from_n1} >at-once; {wait_for('go')}; {from_n1} >later; {wait_for('end')}",
                                "-N2", "--mem=100M")
    assert head.await_file("at-once") == f"{wide}\nn2\n"

    newer = alice.start_job("-w", "n2", "--mem=100M")
    assert alice.run("n2", "echo $SLURM_JOB_ID") == newer
    (head.work / "go").touch()
    poll(lambda: (head.work / "later").exists() and head.await_file("later").count("\n") == 2, "the second login")
    assert head.await_file("later") == f"{wide}\nn2\n"


# The life of a login

def test_a_login_and_what_an_earlier_one_left_end_with_the_job(either, work):
    job = either.start_job("-w", "c1")
    left = either.leave_process("c1")
    client, pid = either.stay("c1")
    assert is_alive(left)

    (work / "end").touch()
    assert either.cluster.finish(job) == "COMPLETED|0:0"
    assert not is_alive(left) and not is_alive(pid)
    assert client.wait(PATIENCE) == 255


def test_a_login_is_suspended_with_the_job_and_ends_if_that_is_then_cancelled(either):
    root = dataclasses.replace(either.cluster, prefix=())
    job = either.start_job("-w", "c1")
    client, pid = either.stay("c1")
    for command, stopped in [("scancel -f -s STOP", True), ("scancel -f -s CONT", False),
                             ("scontrol suspend", True), ("scontrol resume", False), ("scontrol suspend", True)]:
        root.run(*command.split(), job)
        poll(lambda: is_stopped(pid) == stopped, f"the login to follow {command}")
    assert DENIED + "your job on c1 is suspended" in either.refused("c1")

    root.run("scancel", job)
    assert root.finish(job).startswith("CANCELLED")
    assert not is_alive(pid) and client.wait(PATIENCE) == 255


def test_no_end_of_a_login_ends_the_job(alice, work):
    job = alice.start_job("-w", "c1")
    assert alice.shell.attempt(*alice.openssh.command("c1", "exit 3")).returncode == 3
    assert alice.shell.attempt(*alice.openssh.command("c1", "kill -KILL 0")).returncode == 255
    client = alice.shell.start(*alice.openssh.command("c1", "echo; exec cat"), stdin=subprocess.PIPE)
    assert client.stdout.readline()
    client.kill()
    poll(lambda: not keepers(alice.cluster), "the logins to end")

    assert alice.cluster.queue("%T", "-j", job) == ["RUNNING"]
    (work / "end").touch()
    assert alice.cluster.finish(job) == "COMPLETED|0:0"


def test_a_login_whose_keeper_is_killed_still_ends_with_the_job(alice, work):
    require(alice.cluster, "c1", "memory")
    job = alice.start_job("-w", "c1")
    client, pid = alice.stay("c1")
    keeper, = keepers(alice.cluster)
    os.kill(keeper, signal.SIGKILL)

    (work / "end").touch()
    assert alice.cluster.finish(job) == "COMPLETED|0:0"
    poll(lambda: not is_alive(pid), "the login to end")
    assert client.wait(PATIENCE) == 255


def test_an_unkillable_login_drains_the_node_until_it_goes(make_cluster, freezer, open_nodes):
    cluster = make_cluster(extra="UnkillableStepTimeout=1")
    alice = open_nodes(cluster, "c1").as_user(ALICE)
    job = alice.start_job("-w", "c1")
    pid = alice.leave_process("c1")
    (freezer / "cgroup.procs").write_text(str(pid))
    (freezer / "freezer.state").write_text("FROZEN")
    poll(lambda: (freezer / "freezer.state").read_text() == "FROZEN\n")

    cluster.run("scancel", job)
    assert cluster.finish(job).startswith("CANCELLED")
    poll(lambda: f"process {pid} (sleep) of job {job}" in cluster.run("sinfo", "-h", "-n", "c1", "-o", "%E"))
    following = cluster.submit("true", "-w", "c1")
    (freezer / "freezer.state").write_text("THAWED")
    assert cluster.finish(following) == "COMPLETED|0:0"


def test_a_login_ends_if_the_jobs_shepherd_is_killed(either):
    either.start_job("-w", "c1")
    client, pid = either.stay("c1")
    pid_file, = either.cluster.dir.glob("agents/c1/spool/*/shepherd.pid")
    os.kill(int(pid_file.read_text()), signal.SIGKILL)
    poll(lambda: not is_alive(pid), "the login to end")
    assert client.wait(PATIENCE) == 255


def test_the_next_job_of_a_shepherd_has_its_own_owner_and_no_old_login(cluster, open_nodes, work):
    root = open_nodes(cluster, "c1")
    alice, bob = root.as_user(ALICE), root.as_user(BOB)
    first = alice.start_job("-w", "c1")
    left = alice.leave_process("c1")
    cluster.run("scancel", first)
    cluster.finish(first)

    second = bob.start_job("-w", "c1")
    assert len(list(cluster.dir.glob("agents/c1/spool/[0-9]*"))) == 1
    assert not is_alive(left)
    assert DENIED in alice.refused("c1")
    assert bob.run("c1", "echo $SLURM_JOB_ID") == second


def test_logins_need_neither_controller_nor_agent(cluster, alice, work):
    job = alice.start_job("-w", "c1")
    client, pid = alice.stay("c1")
    cluster.kill("controller")
    cluster.kill("agent-c1")
    assert alice.run("c1", "echo $SLURM_JOB_ID") == job

    cluster.up()
    assert alice.run("c1", "echo $SLURM_JOB_ID") == job
    assert is_alive(pid)
    cluster.run("scancel", job)
    assert cluster.finish(job).startswith("CANCELLED")
    assert not is_alive(pid) and client.wait(PATIENCE) == 255
