"""The units of deploy/systemd, under a real systemd in a virtual machine."""
import contextlib
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import REPOSITORY, poll, skip_if_sanitized
from virtual_machine import GuestCluster, VirtualMachine, needs_qemu

UNITS = sorted((REPOSITORY / "deploy/systemd").glob("*.service"))
SYSTEMD = Path("/lib/systemd/systemd")

pytestmark = pytest.mark.skipif(not SYSTEMD.exists(), reason="needs systemd to be installed, though not running")


def test_systemd_finds_no_fault(folder, programs):
    for unit in UNITS:
        (folder / unit.name).write_text(unit.read_text().replace("=slipwayd ", f"={programs}/slipwayd "))
    report = subprocess.run(["systemd-analyze", "verify", *(folder / unit.name for unit in UNITS)],
                            capture_output=True, text=True)
    assert (report.returncode, report.stdout, report.stderr) == (0, "", "")


# The least that systemd needs around our units.
JOURNAL_SOCKET = """[Unit]
DefaultDependencies=no
[Socket]
ListenStream=/run/systemd/journal/stdout
ListenDatagram=/run/systemd/journal/socket
PassCredentials=yes"""
JOURNAL = """[Unit]
DefaultDependencies=no
[Service]
ExecStart=/opt/bin/systemd-journald
StandardOutput=null"""
SURROUNDINGS = {
    "/etc/systemd/system/systemd-journald.socket": JOURNAL_SOCKET,
    "/etc/systemd/system/systemd-journald.service": JOURNAL,
    "/etc/systemd/system/sysinit.target": "[Unit]\nDefaultDependencies=no\nWants=systemd-journald.socket",
    "/etc/machine-id": "1" * 32,
    "/etc/os-release": "ID=guest",
    "/etc/default/slipway": "CONTROLLER_OPTIONS=--config /work/slurm.conf\nAGENT_OPTIONS=--name guest",
    "/work/slurm.conf": "NodeName=guest CPUs=2 RealMemory=800\nPartitionName=normal Nodes=ALL Default=YES",
}

# As the first process of a namespace, since the machine's own is the shell that the test talks to. It must
# not find the console, which it would reset.
BOOT = """mkdir -p /usr/local/bin /usr/bin /run /var/lib && ln -s /opt/bin/slipwayd /usr/local/bin &&
    ln -s /bin/sleep /usr/bin && ln -sf null /dev/console && mount -t tmpfs none /run && %s &&
    { container=other unshare -pf --mount-proc /opt/bin/systemd --unit=sysinit.target & } &&
    until [ -S /run/systemd/private ]; do sleep 0.1; done"""
PURE_V2 = "mount -t cgroup2 none /sys/fs/cgroup"
HYBRID = """mount -t tmpfs none /sys/fs/cgroup && mkdir /sys/fs/cgroup/unified &&
    mount -t cgroup2 none /sys/fs/cgroup/unified"""

USE_60M = "dd if=/dev/zero of=/dev/null bs=60M count=1 status=none"


class Guest:
    def __init__(self, machine, layout):
        self.machine = machine
        units = {f"/etc/systemd/system/{unit.name}": unit.read_text() for unit in UNITS}
        for path, text in (SURROUNDINGS | units).items():
            machine.run(f"mkdir -p {Path(path).parent} && cat >{path} <<'END'\n{text}\nEND")
        machine.run(BOOT % layout)
        self.within = f"nsenter -p -m -t {machine.run('pidof systemd').strip()}"
        self.cluster = GuestCluster(Path("/opt/bin"), Path("/var/lib/slipway"), Path("/work"), machine=machine)

    def systemctl(self, words):
        return self.machine.run(f"{self.within} /opt/bin/systemctl {words}").strip()

    def journal(self, words=""):
        return self.machine.attempt(f"{self.within} /opt/bin/journalctl -q {words}")[1]

    def await_agent(self, connections):
        poll(lambda: self.journal("-u slipway-agent").count("connected to the controller") == connections,
             f"the agent's connection number {connections}")


def check_restarts(guest):
    cluster = guest.cluster
    job = cluster.submit(f"echo began; read word </work/go; {USE_60M}; echo ended", "--mem=30M")
    poll(lambda: guest.machine.attempt(f"cat slurm-{job}.out")[1] == "began\n")

    guest.systemctl("restart slipway-agent")
    guest.await_agent(2)
    guest.systemctl("stop slipway-agent slipway-controller")
    guest.systemctl("daemon-reload")
    guest.systemctl("start slipway-agent slipway-controller")
    guest.await_agent(3)
    guest.systemctl("kill --signal=KILL slipway-agent")
    guest.await_agent(4)
    assert guest.machine.attempt(f"{guest.within} /opt/bin/systemctl stop slipway-jobs")[0] != 0
    assert cluster.queue("%T") == ["RUNNING"]

    # It has run once, and its limit still holds.
    guest.machine.run("echo >go")
    assert cluster.finish(job) == "OUT_OF_MEMORY|0:125"
    assert cluster.output(job).count("began") == 1 and "ended" in cluster.output(job)
    assert cluster.finish(cluster.submit(f"srun {USE_60M}", "--mem=30M")) == "OUT_OF_MEMORY|0:125"


@needs_qemu
@pytest.mark.parametrize("layout", [PURE_V2, HYBRID], ids=["v2", "hybrid"])
def test_daemons_restart_under_a_running_job(folder, programs, layout):
    skip_if_sanitized()
    tools = [SYSTEMD, SYSTEMD.with_name("systemd-journald"), *map(Path, map(shutil.which, ["systemctl", "journalctl"]))]
    with contextlib.closing(VirtualMachine(folder, [*programs.iterdir(), *tools])) as machine:
        guest = Guest(machine, layout)
        try:
            machine.run("mkfifo go")
            guest.systemctl("start slipway-controller slipway-login slipway-agent")
            guest.await_agent(1)
            check_restarts(guest)
            assert guest.cluster.node("guest")["enforced"] == ["memory", "cpus", "devices"]
        finally:
            print(guest.journal("-n 60"))
