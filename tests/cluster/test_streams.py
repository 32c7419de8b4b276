"""srun's input and output: exact, bounded, and unbroken by restarts."""
import concurrent.futures
import hashlib
import os
import re
import subprocess
import zlib
from pathlib import Path

from harness import PATIENCE, poll, processes_naming, sanitizer_runtime

MIB = 1 << 20


def peak_memory_mib(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def bytes_written(pid):
    return int(re.search(r"wchar: (\d+)", Path(f"/proc/{pid}/io").read_text())[1])


def await_stall(pid):
    """Returns how much the process had written when it stopped."""
    counts = []
    poll(lambda: counts.append(bytes_written(pid)) or (len(counts) > 10 and counts[-1] == counts[-4]), "a stall")
    return counts[-1]


def test_a_gigabyte_passes_unchanged_while_every_daemon_restarts(site):
    head, n1, _ = site
    srun = head.start("srun", "-w", "n1", "cat", stdin=subprocess.PIPE, text=False)
    noise = os.urandom(MIB)

    def feed():
        checksum = 0
        for number in range(1024):
            block = number.to_bytes(8, "little") + noise[8:]
            checksum = zlib.crc32(block, checksum)
            srun.stdin.write(block)
        srun.stdin.flush()
        return checksum

    def restart_node():
        n1.kill("agent-n1")
        n1.start_daemon("agent")

    restarts = {200: lambda: head.restart("login"), 450: restart_node, 700: lambda: head.restart("controller")}
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        try:
            sent, checksum, restarted = pool.submit(feed), 0, []
            for number in range(1024):
                block = srun.stdout.read(MIB)
                assert len(block) == MIB, srun.stderr.read()
                checksum = zlib.crc32(block, checksum)
                if number in restarts:
                    restarted.append(pool.submit(restarts[number]))
            for restart in restarted:
                restart.result()
            assert checksum == sent.result()

            carriers = [srun.pid, *processes_naming(head.dir), *processes_naming(n1.dir)]
            assert max(map(peak_memory_mib, carriers)) < 64 or sanitizer_runtime()
            assert srun.communicate(timeout=PATIENCE) == (b"", b"")
        finally:
            srun.kill()
    assert srun.returncode == 0
    assert head.finish("1") == "COMPLETED|0:0"


def test_every_task_gets_all_of_the_input(cluster):
    data = os.urandom(3 * MIB)
    result = cluster.attempt("srun", "-N2", "-n3", "md5sum", input=data, text=False)
    assert result.stdout.decode() == f"{hashlib.md5(data).hexdigest()}  -\n" * 3

    lazy = cluster.attempt("srun", "-N2", "sh", "-c", "[ $SLURM_PROCID = 0 ] || wc -c", input=data, text=False)
    assert lazy.stdout.decode() == f"{len(data)}\n"


def test_lines_of_different_tasks_never_mix(cluster):
    lines = cluster.run("srun", "-N2", "-n4", "sh", "-c", "seq -f $SLURM_PROCID-%g 20000").splitlines()
    for rank in range(4):
        assert [line for line in lines if line.startswith(f"{rank}-")] == [f"{rank}-{n + 1}" for n in range(20000)]
    assert len(lines) == 80000


def test_unbuffered_output_comes_at_once_and_unchanged(cluster):
    program = "import sys; print('a\\tb'); sys.stdin.read()"
    srun = cluster.start("srun", "-u", "python3", "-Sc", program, stdin=subprocess.PIPE, text=False)
    assert srun.stdout.readline() == b"a\tb\n"
    assert srun.communicate(timeout=PATIENCE) == (b"", b"")


def test_a_reader_that_stalls_holds_the_task_back_but_not_a_signal(cluster):
    srun = cluster.start("srun", "sh", "-c", "echo $$ >pid; exec yes")
    assert await_stall(int(cluster.await_file("pid"))) < 4 * MIB
    srun.terminate()
    assert srun.wait(PATIENCE) == 137


def test_a_task_that_does_not_read_holds_the_input_back(cluster):
    source = cluster.start("yes")
    cluster.start("srun", "sh", "-c", "echo >ready; exec sleep 600", stdin=source.stdout)
    cluster.await_file("ready")
    assert await_stall(source.pid) < 2 * MIB


def test_output_that_nobody_can_take(cluster):
    result = cluster.attempt("bash", "-c", "srun -N2 yes | head -1; echo ${PIPESTATUS[0]}")
    assert (result.stdout, result.stderr) == ("y\n141\n", "")
    assert "No space left on device" in cluster.refused("sh", "-c", "srun echo lost >/dev/full")
    assert cluster.run("sh", "-c", "srun cat <&-; srun -o new/folder/%j echo kept; cat new/folder/*") == "kept"
