"""A small Linux machine under QEMU, for the cgroup layouts and the swap that the test's own machine has not."""
import base64
import dataclasses
import fcntl
import os
import platform
import re
import select
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import PATIENCE, Cluster

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "slipway-tests"

needs_qemu = pytest.mark.skipif(
    platform.machine() != "x86_64" or not all(map(shutil.which, ["qemu-system-x86_64", "busybox", "cpio", "apt-get"])),
    reason="needs Debian on x86-64, with qemu-system-x86, busybox-static and cpio")

# Runs each line from the serial port, and marks the end of its output with its status.
INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
mkdir -p /proc /sys /tmp /work
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
chmod 1777 /tmp /work
ip link set lo up
insmod /brd.ko rd_nr=1 rd_size=262144 && mkswap /dev/ram0 && swapon /dev/ram0
stty -echo -onlcr
cd /work
echo "@end 0"
while read -r line; do
    eval "$(echo "$line" | base64 -d)" </dev/null >/tmp/output 2>&1
    status=$?
    cat /tmp/output
    rm /tmp/output
    echo "@end $status"
done
"""


def output_of(*words, **options):
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def fetch_kernel():
    """Returns a folder with Debian's cloud kernel, and its RAM disk module to swap to. Nothing is installed."""
    CACHE.mkdir(parents=True, exist_ok=True)
    kernel = CACHE / "kernel"
    with open(CACHE / "lock", "w") as lock, tempfile.TemporaryDirectory(dir=CACHE) as draft:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not kernel.exists():
            package = re.findall(r"Depends: (\S+)", output_of("apt-cache", "depends", "linux-image-cloud-amd64"))[0]
            output_of("apt-get", "-qq", "download", package, cwd=draft)
            output_of("sh", "-ec", """dpkg-deb --fsys-tarfile *.deb | tar x --wildcards './boot/vmlinuz-*' '*/brd.ko'
                                      mkdir kernel
                                      mv boot/vmlinuz-* kernel/vmlinuz
                                      find lib -name brd.ko -exec mv {} kernel ';'""", cwd=draft)
            Path(draft, "kernel").rename(kernel)
    return kernel


def install_program(program, root):
    target = root / "opt/bin" / program.name
    if program.is_symlink():
        target.symlink_to(program.readlink())
        return
    if program.read_bytes().startswith(b"#!"):
        shutil.copy(program, target)
        return
    output_of("strip", "-o", target, program)
    is_static = "NEEDED" not in output_of("readelf", "--dynamic", program)
    for library in [] if is_static else re.findall(r"(/\S+) \(0x", output_of("ldd", program)):
        (root / library[1:]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(library, root / library[1:])


def pack_initrd(folder, programs, kernel):
    root = folder / "root"
    for name in ("bin", "dev", "etc", "opt/bin"):
        (root / name).mkdir(parents=True)
    shutil.copy(shutil.which("busybox"), root / "bin")
    shutil.copy(kernel / "brd.ko", root)
    for program in programs:
        install_program(program, root)
    (root / "etc/passwd").write_text("root:x:0:0::/work:/bin/sh\nalice:x:1000:1000::/work:/bin/sh\n")
    (root / "etc/group").write_text("root:x:0:\nalice:x:1000:\n")
    (root / "init").write_text(INIT)
    (root / "init").chmod(0o755)
    output_of("sh", "-c", "chmod -R a+rX . && find . | cpio --quiet -o -H newc -R 0:0 >../initrd", cwd=root)
    return folder / "initrd"


class VirtualMachine:
    """Has two CPUs, swap, busybox, the programs in /opt/bin, the user alice, and no cgroup mounted."""

    def __init__(self, folder, programs):
        kernel = fetch_kernel()
        # One thread for both CPUs, which would otherwise spin waiting for each other on a busy host.
        self.qemu = subprocess.Popen(
            ["qemu-system-x86_64", "-accel", "tcg,thread=single", "-m", "1024", "-smp", "2", "-display", "none",
             "-nodefaults", "-serial", "stdio", "-nic", "none", "-no-reboot", "-kernel", kernel / "vmlinuz",
             "-initrd", pack_initrd(folder, programs, kernel),
             # On a busy host the kernel's check of its timer fails.
             "-append", "console=ttyS0 quiet loglevel=1 panic=-1 mitigations=off cryptomgr.notests no_timer_check"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.booted = False

    def _answer(self):
        received = b""
        while not (end := re.search(rb"@end (\d+)\n", received)):
            assert select.select([self.qemu.stdout], [], [], 3 * PATIENCE)[0], f"silence after {received!r}"
            more = self.qemu.stdout.read(65536)
            assert more, f"the machine stopped after {received!r}"
            received += more
        return int(end[1]), received[:end.start()].decode(errors="replace")

    def attempt(self, text):
        """Runs shell text in the machine's one shell, and returns its status and all its output."""
        if not self.booted:
            self._answer()
            self.booted = True
        self.qemu.stdin.write(base64.b64encode(text.encode()) + b"\n")
        return self._answer()

    def run(self, text):
        status, output = self.attempt(text)
        assert status == 0, f"{text} exited with {status}:\n{output}"
        return output

    def close(self):
        self.qemu.kill()
        self.qemu.communicate()


@dataclasses.dataclass
class GuestCluster(Cluster):
    """The commands of a cluster within a virtual machine. Standard error is mixed with standard output."""

    machine: VirtualMachine = None

    def attempt(self, *words):
        line = shlex.join(["env", f"PATH={self.bin}:/bin", f"SLIPWAY_DIR={self.dir}", *map(str, words)])
        if self.prefix:
            line = shlex.join([*self.prefix, line])
        return subprocess.CompletedProcess(words, *self.machine.attempt(line), stderr="")

    def as_user(self, name):
        return dataclasses.replace(self, prefix=("su", name, "-c"))

    def output(self, job):
        return self.machine.run(f"cat slurm-{job}.out")
