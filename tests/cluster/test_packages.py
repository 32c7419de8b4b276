"""The packages and the tarball, each on a Debian that has nothing else."""
import shutil
import subprocess

import pytest

from debian_root import needs_debootstrap, unpack_debian
from harness import BUILT, PATIENCE, REPOSITORY, skip_if_sanitized

pytestmark = [needs_debootstrap, pytest.mark.skipif(not shutil.which("patchelf"), reason="needs patchelf")]

RUN_JOBS = """
    slipway up --dir /srv/cluster >&2
    trap 'slipway down --dir /srv/cluster >&2' EXIT
    . /srv/cluster/env
    cd /tmp
    sbatch --wait --quiet -o out --wrap 'srun echo from sbatch'
    echo 'echo from qsub' | qsub -sync y -cwd -o out >&2
    cat out"""


def run_in(root, script):
    """Whatever it mounts or starts goes with its namespaces."""
    enter = f"""ip link set lo up
                mount -t proc proc {root}/proc
                mount --rbind /dev {root}/dev
                mount --rbind /sys {root}/sys
                exec chroot {root} bash -ec "$0" """
    result = subprocess.run(["unshare", "--mount", "--net", "--pid", "--fork", "sh", "-ec", enter, script], text=True,
                            capture_output=True, timeout=3 * PATIENCE, env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"})
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def fetch_dependencies(root, packages):
    """By this machine's apt, for what the root lacks."""
    (root / "debs/partial").mkdir(parents=True)
    subprocess.run(["apt-get", "-qq", "install", "--download-only", "--no-install-recommends",
                    "-o", f"Dir::State::status={root}/var/lib/dpkg/status", "-o", f"Dir::Cache::archives={root}/debs",
                    "-o", "Debug::NoLocking=1", "-o", "Dir::Cache::pkgcache=", *packages], check=True)
    for package in packages:
        shutil.copy(package, root / "debs")


def test_the_tarball_and_the_packages_each_run_jobs(folder):
    skip_if_sanitized()
    subprocess.run([REPOSITORY / "scripts/package", BUILT.parent, folder / "packages"], check=True)
    root = unpack_debian(folder / "root")

    (tarball,) = folder.glob("packages/*.tar.gz")
    subprocess.run(["tar", "-C", root / "opt", "-xf", tarball], check=True)
    (top,) = (root / "opt").iterdir()
    top.rename(root / "opt/moved")
    assert "not found" not in run_in(root, "ldd /opt/moved/bin/slipway* || true")
    assert run_in(root, f"PATH=/opt/moved/bin:$PATH\n{RUN_JOBS}") == "from sbatch\nfrom qsub\n"

    run_in(root, "rm -r /opt/moved /srv/cluster /tmp/out")
    fetch_dependencies(root, sorted(folder.glob("packages/slipway*.deb")))
    run_in(root, "dpkg --install /debs/*.deb")
    assert run_in(root, RUN_JOBS) == "from sbatch\nfrom qsub\n"
    assert "slurm-client" in run_in(root, "dpkg-query -Wf '${Conflicts}' slipway-slurm")
    run_in(root, """test -e /lib/systemd/system/slipway-agent.service -a -e /lib/*/security/pam_slipway.so
                    test -e /usr/share/man/man1/sbatch.1.gz
                    dpkg --remove slipway-slurm
                    test ! -e /usr/bin/sbatch -a ! -e /usr/share/man/man1/sbatch.1.gz -a -e /usr/bin/qsub""")
