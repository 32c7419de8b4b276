"""Confinement on pure cgroup v2, pure v1 and a mixture, with swap, in a virtual machine."""
import contextlib
import dataclasses
import os
from pathlib import Path

import pytest

from harness import REPOSITORY, poll, skip_if_sanitized
from virtual_machine import GuestCluster, VirtualMachine, needs_qemu

pytestmark = needs_qemu

# As a login session or a service has it: the shell is in a cgroup of its own, with controllers to share out.
PURE_V2 = """mount -t cgroup2 none /sys/fs/cgroup &&
    echo +memory +cpuset >/sys/fs/cgroup/cgroup.subtree_control &&
    mkdir /sys/fs/cgroup/session && echo $$ >/sys/fs/cgroup/session/cgroup.procs"""

# Some sites mount several controllers together.
PURE_V1 = """mount -t tmpfs none /sys/fs/cgroup && for each in memory,cpuset devices freezer; do
    mkdir /sys/fs/cgroup/$each && mount -t cgroup -o $each none /sys/fs/cgroup/$each; done"""

# Freezing and devices must come from v2. As in a container, only a part of each hierarchy is to be seen.
MIXED = """mount -t tmpfs none /sys/fs/cgroup && mkdir /whole &&
    for each in 'cgroup -o memory' 'cgroup2 -o rw' 'cgroup -o cpuset,clone_children'; do
        part=/sys/fs/cgroup/${each##* }; mount -t $each none /whole && mkdir /whole/box $part &&
        echo $$ >/whole/box/cgroup.procs && mount --bind /whole/box $part && umount /whole
    done"""


@pytest.mark.parametrize("layout", [PURE_V2, PURE_V1, MIXED], ids=["v2", "v1", "mixed"])
def test_enclosures(folder, layout):
    program = Path(os.environ.get("SLIPWAY_BIN", REPOSITORY / "build/bin")).parent / "tests/unit/isolation_test"
    if not program.exists():
        pytest.skip("needs the unit tests, which scripts/test builds")
    with contextlib.closing(VirtualMachine(folder, [program])) as machine:
        machine.run(f"grep ram0 /proc/swaps && {layout}")
        report = machine.run("/opt/bin/isolation_test")
        assert "PASSED" in report and "SKIPPED" not in report
        assert machine.run("find /sys/fs/cgroup -name 'slipway-t*'") == ""


CONFIG = """GresTypes=gpu
DefMemPerCPU=200
NodeName=guest CPUs=2 RealMemory=800 Gres=gpu:2
PartitionName=normal Nodes=ALL Default=YES"""

LIST_GPUS = "sh -c 'for gpu in /dev/gpu?; do if head -c1 $gpu >/dev/null 2>&1; then basename $gpu; fi; done'"
USE_60M = "dd if=/dev/zero of=/dev/null bs=60M count=1 status=none"


def output_of(cluster, script, *options, end="COMPLETED|0:0"):
    # Waiting takes less of the slow machine's time than asking again and again.
    job = cluster.attempt("sbatch", "--parsable", "--wait", *options, "--wrap", script).stdout.strip()
    assert cluster.finish(job) == end, cluster.output(job)
    return cluster.output(job)


def check_memory(cluster):
    # Swap would let these live.
    assert "the limit is 30M" in output_of(cluster, f"srun {USE_60M}", "--mem=30M", end="OUT_OF_MEMORY|0:125")
    assert "the peak was 20M" in output_of(cluster, f"{USE_60M}; true", "--mem=20M", end="OUT_OF_MEMORY|0:125")
    assert output_of(cluster, USE_60M, "--mem=100M") == ""


def check_cpus(cluster):
    assert output_of(cluster, "taskset -p 3 $$ >/dev/null; nproc") == "1\n"
    assert output_of(cluster, "nproc; srun -n1 -c1 --exact --cpu-bind=none nproc", "-n2") == "2\n1\n"


def check_devices(cluster):
    assert output_of(cluster, f"{LIST_GPUS}; srun {LIST_GPUS}", "--gres=gpu:1") == "gpu0\ngpu0\n"
    assert output_of(cluster, LIST_GPUS) == ""
    assert output_of(cluster, f"{LIST_GPUS}; srun --gres=gpu:1 {LIST_GPUS}", "--gres=gpu:2") == "gpu0\ngpu1\ngpu0\n"


def check_suspension_across_a_restart(cluster, machine):
    job = cluster.submit("srun sh -c '(setsid sleep 900 & echo $! >pid); sleep 900'")
    pid = poll(lambda: machine.attempt("cat pid 2>/dev/null")[1].strip())
    place = machine.run(f"cut -d: -f3 /proc/{pid}/cgroup").strip()

    machine.run(f"kill -9 $(cat {cluster.dir}/run/agent-guest.pid)")
    cluster.up()
    assert cluster.node("guest")["enforced"] == ["memory", "cpus", "devices"]
    assert machine.run("find /sys/fs/cgroup -name slipway-residents") == "/sys/fs/cgroup/session/slipway-residents\n"

    for verb, state in [("suspend", "frozen 1"), ("resume", "frozen 0"), ("suspend", "frozen 1")]:
        cluster.run("scontrol", verb, job)
        poll(lambda: state in machine.run(f"cat /sys/fs/cgroup{place}/cgroup.events"), state)
    cluster.run("scancel", job)
    assert cluster.finish(job).startswith("CANCELLED")
    machine.run(f"test ! -e /proc/{pid}")


def check_delegation(cluster, machine):
    """A user who has been given a cgroup, as by systemd-run --user --scope -p Delegate=yes."""
    machine.run("mkdir /sys/fs/cgroup/alice && chown -R alice /sys/fs/cgroup/alice && rm slurm-*.out")
    within = ("sh", "-c", 'echo $$ >/sys/fs/cgroup/alice/cgroup.procs && exec "$@"', "sh")
    dataclasses.replace(cluster, prefix=within + cluster.prefix).up()
    assert cluster.node("guest")["enforced"] == ["memory", "cpus"]
    assert output_of(cluster, f"nproc; {USE_60M}", "--mem=30M", end="OUT_OF_MEMORY|0:125").startswith("1\n")


def test_jobs_on_v2(folder, programs):
    """One test, since the machine takes longer to start than a check to run."""
    skip_if_sanitized()
    with contextlib.closing(VirtualMachine(folder, programs.iterdir())) as machine:
        machine.run(f"""grep ram0 /proc/swaps && {PURE_V2} && hostname guest &&
                        mknod -m 666 /dev/gpu0 c 1 8 && mknod -m 666 /dev/gpu1 c 1 7 &&
                        echo '{CONFIG}' >slurm.conf && echo 'Name=gpu File=/dev/gpu[0-1]' >gres.conf""")
        cluster, personal = (GuestCluster(Path("/opt/bin"), Path("/tmp", name), Path("/work"), machine=machine,
                                          up_options=("--config", "slurm.conf")) for name in ("site", "personal"))
        try:
            cluster.up()
            alice = cluster.as_user("alice")
            check_memory(alice)
            check_cpus(alice)
            check_devices(alice)
            check_suspension_across_a_restart(cluster, machine)
            cluster.down()
            poll(lambda: machine.run("ls /sys/fs/cgroup/session | grep slipway") == "slipway-residents\n")
            check_delegation(personal.as_user("alice"), machine)
        finally:
            print(machine.attempt("tail -n 30 /tmp/*/log/*.log")[1])
