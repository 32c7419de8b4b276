"""Each recorded scenario prints, on a cluster of its own, what Slurm printed.

NAME.conf, if there is one, has the lines of slurm.conf that the scenario needs, and NAME.lua its job_submit.lua.
"""
import pytest

from harness import REPOSITORY, needs_root

CONFORMANCE = REPOSITORY / "tests/conformance"


def companion(name, extension):
    path = CONFORMANCE / f"slurm/{name}.{extension}"
    return path.read_text() if path.exists() else None


@needs_root
@pytest.mark.enforcing
@pytest.mark.parametrize("name", sorted(path.stem for path in CONFORMANCE.glob("slurm/*.out")))
def test_scenario(name, make_cluster):
    cluster = make_cluster(extra=companion(name, "conf") or "", job_submit=companion(name, "lua"))
    report = cluster.run(CONFORMANCE / "run", CONFORMANCE / "slurm", name,
                         env={"TMPDIR": str(cluster.work)}, timeout=120)
    assert report.endswith("1 passed, 0 failed")
