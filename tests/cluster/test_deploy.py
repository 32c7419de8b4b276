"""The files of deploy/: a cluster as containers."""
import collections
import contextlib
import json
import shutil
import subprocess

import pytest
import yaml

from compose import TOOLS, Stack
from debian_root import needs_debootstrap
from harness import REPOSITORY, poll, skip_if_sanitized, wait_for

pytestmark = pytest.mark.skipif(not TOOLS.exists(), reason="needs Compose and its kin, which scripts/test installs")


@pytest.fixture
def deploy(folder):
    shutil.copytree(REPOSITORY / "deploy", folder / "deploy", ignore=shutil.ignore_patterns("secrets"))
    subprocess.run([folder / "deploy/make-secrets"], check=True)
    return folder / "deploy"


@pytest.fixture
def stack(programs, folder, deploy):
    skip_if_sanitized()
    with contextlib.closing(Stack(programs, folder)) as made:
        made.build_image()
        made.start_engine()
        yield made


def await_workers(stack, count):
    def nodes():
        status = json.loads(stack.login("slipway status --json || echo '{}'"))
        return status.get("healthy") and len(status["nodes"]) == count and status["nodes"]
    return poll(nodes, f"{count} workers", patience=180)


def hosts_of_jobs(stack):
    return set(stack.login("squeue -h -t running -o %N").split())


@needs_debootstrap
def test_compose_up_is_the_whole_set_up(stack):
    stack.compose("up", "--detach")
    first = await_workers(stack, 2)
    assert [(node["cpus"], node["memory_mib"]) for node in first] == [(1, 600)] * 2
    assert all(map(stack.is_healthy, stack.containers()))
    assert stack.login("slipway web").startswith("https://localhost:6828/")
    assert stack.fetch("https://127.0.0.1:6828/readyz") == "ok"
    assert stack.login("sinfo -h -o %P; srun -N2 id -un").split() == ["normal*", "user", "user"]
    assert "Permission denied" in stack.login("srun cat /run/secrets/join_secret 2>&1 || true")

    # A workflow system submits from /scripts, and its jobs work in /data.
    stack.login(f"""printf '#!/bin/sh\\n{wait_for('go')}\\necho $SLURM_ARRAY_TASK_ID >>ran\\n' >/scripts/task.sh
                    sbatch --array=1-12 -o /dev/null /scripts/task.sh""")
    poll(lambda: len(hosts_of_jobs(stack)) == 2, "jobs on both workers")
    stack.compose("up", "--detach", "--no-recreate", "--scale=worker=3")
    poll(lambda: len(hosts_of_jobs(stack)) == 3, "a job on the third worker")
    stack.login("touch go")
    poll(lambda: not stack.login("squeue -h"), "the queue to drain")
    assert collections.Counter(stack.login("cat ran").split()) == {str(task): 1 for task in range(1, 13)}

    stack.compose("up", "--detach", "--no-recreate", "--scale=worker=2")
    await_workers(stack, 2)
    held = stack.login("sbatch --parsable --hold --wrap 'echo later'")
    history = stack.login("sacct -anP -o JobID,State,NodeList,End")
    assert history.count("COMPLETED") == 2 * 12 + 2

    assert "Backed up" in stack.podman("exec", "slipway-controller-1", "slipway", "backup", "/tmp/copy.db")
    stack.compose("down")
    assert not stack.containers()
    stack.compose("up", "--detach")
    second = await_workers(stack, 2)
    assert not {node["name"] for node in first} & {node["name"] for node in second}
    assert stack.login("sacct -anP -o JobID,State,NodeList,End") == history
    stack.login(f"scontrol release {held}", user="root")
    poll(lambda: stack.login(f"cat slurm-{held}.out || true") == "later", "the held job to run")


def test_swarm_accepts_the_stack(deploy):
    check = [TOOLS / "docker", "stack", "config", "-c", deploy / "stack.yaml"]
    env = {"SLIPWAY_IMAGE": "slipway"}
    assert "NFS server" in subprocess.run(check, env=env, capture_output=True, text=True).stderr
    stack = yaml.safe_load(subprocess.check_output(check, env=env | {"SLIPWAY_NFS_SERVER": "nfs"}))
    assert stack["services"]["worker"]["deploy"]["placement"]["constraints"] == ["node.labels.slipway.worker == true"]
    assert [stack["volumes"][name]["driver_opts"]["o"] for name in ("data", "scripts")] == ["addr=nfs,nfsvers=4,rw"] * 2
    assert all(service["healthcheck"]["test"] and service["secrets"] for service in stack["services"].values())


def test_the_manifests_for_kubernetes_refer_only_to_what_they_define(deploy):
    objects = list(yaml.safe_load_all(subprocess.check_output([TOOLS / "kubectl", "kustomize", deploy], env={})))
    defined = {(each["kind"], each["metadata"]["name"]): each for each in objects}
    sets = {name: each["spec"] for (kind, name), each in defined.items() if kind == "StatefulSet"}
    assert set(sets) == {"database", "controller", "login", "worker"}
    for spec in sets.values():
        assert defined["Service", spec["serviceName"]]["spec"]["selector"] == spec["template"]["metadata"]["labels"]
        for volume in spec["template"]["spec"]["volumes"]:
            if secret := volume.get("secret"):
                assert {item["key"] for item in secret["items"]} <= set(defined["Secret", secret["secretName"]]["data"])
            else:
                assert ("PersistentVolumeClaim", volume["persistentVolumeClaim"]["claimName"]) in defined
