"""The CUDA back end on stand-ins for NVIDIA's libraries, which run its kernels and end it if it breaks their rules."""
import re

import arrow_files as arrow
import pytest
from arrow_files import Column
from harness import PATIENCE, has_thread_sanitizer
from servers import SCAN, counts_in, refused, run


def load(service, path, *options):
    """Each answer is held to the CPU's."""
    return run("load", path, "--socket", service.socket, "--seconds", 0, *options)


def end_cleanly(service, folder):
    status, log = service.end()
    assert status == 0, log
    counts = counts_in(folder / "report")
    assert counts["left_open"] == 0
    return counts


@pytest.mark.usefixtures("gpu")
def test_kernels_are_compiled_for_both_architectures():
    assert re.findall(rb"-arch (sm_\d+)", SCAN.read_bytes()) == [b"sm_80", b"sm_90"]


def test_check_holds_it_to_the_cpu(gpu, folder):
    report = run("check", "--dir", folder, "--programs", 120, "--rows", 3000, "--seconds", 0, env=gpu())

    assert all(int(count) > 110 for count in re.findall(r"(\d+) of 120 random programs", report))
    assert report.count("random programs") == 2 and report.count("million rows a second") == 12
    assert counts_in(folder / "report")["left_open"] == 0
    assert [path.name for path in folder.iterdir()] == ["report"]


@pytest.mark.parametrize("cap", [1, 3])
def test_128_clients_meet_the_cap_on_driver_calls(serve, gpu, lineitem, folder, cap):
    if has_thread_sanitizer():  # It would take minutes over 128 scans of the usual file.
        lineitem = folder / "shorter.arrow"
        run("generate", lineitem, "--rows", 10_000, "--batch-rows", 400)
    service = serve("--threads", 8, "--driver-calls", cap, "--buffers", 6, back_end="cuda", env=gpu())
    threads = service.threads()

    report = load(service, lineitem, "--query", "q1", "--clients", 128, "--seconds", 1)

    assert "declined" not in report and "slices a client: 0" not in report
    assert service.threads() == threads == 10
    counts = end_cleanly(service, folder)
    assert counts["most_callers"] == cap
    assert counts["allocations"] == counts["buffer_registrations"] == 6
    assert counts["most_busy_streams"] > 1


@pytest.mark.parametrize("faults, options, route", [
    ("", (), "asynchronous cuFile: compatibility mode is off"),
    ("no_nvidia_fs", (), "asynchronous cuFile: nvidia-fs is not loaded"),
    ("register_buffer_fails", (), "asynchronous cuFile: cuFile copies through buffers of its own"),
    ("", ("--io", "sync"), "synchronous cuFile: the service was started with --io"),
    ("register_stream_fails", (), "synchronous cuFile: cuFileStreamRegister: error 5008"),
    ("async_refused", (), "synchronous cuFile: cuFileReadAsync: error 5008"),
    ("async_fails", (), "synchronous cuFile: cuFileReadAsync: error 5044"),
    ("async_short read_short", (), "synchronous cuFile: cuFileReadAsync came short"),
    ("", ("--io", "pread"), "pread into pinned memory: the service was started with --io"),
    ("async_fails read_fails", (), "pread into pinned memory: cuFileRead: Input/output error"),
    ("read_stalls", ("--io", "sync"), "pread into pinned memory: cuFileRead gave less than a page"),
    ("register_file_fails", (), "pread into pinned memory: cuFileHandleRegister: error 5008"),
    ("open_fails", (), "pread into pinned memory: cuFileDriverOpen: error 5008"),
    ("open_hangs", ("--cufile-timeout", 1), "pread into pinned memory: cuFileDriverOpen did not return in 1 s"),
])
def test_reads_fall_back_and_say_why(serve, gpu, lineitem, folder, faults, options, route):
    service = serve(*options, back_end="cuda", env=gpu(faults))
    assert f"25 slices: {route}" in load(service, lineitem)
    end_cleanly(service, folder)


@pytest.mark.parametrize("io", ["async", "sync", "pread"])
@pytest.mark.parametrize("skew", [0, 1])
def test_buffers_off_their_alignment_and_a_short_last_page(sql, serve, gpu, folder, io, skew):
    path = arrow.write(folder / "t", [Column("word", arrow.UTF8, ["a", "bb"] * 1500),
                                      Column("n", arrow.decimal(9, 0), list(range(3000)))], skew=skew)
    sql.import_table("t", path)
    sql.use_service(serve("--io", io, back_end="cuda", env=gpu()).socket)
    query = "SELECT sum(n) FROM t WHERE word = 'bb'"

    assert sql.value(query) == str(sum(range(1, 3000, 2)))
    assert "Back End: CUDA (stand-in) in the service, 3 slices" in sql.explain(query)


def test_slices_of_one_batch_and_what_the_gpu_declines(sql, serve, gpu, folder):
    run("generate", folder / "t", "--rows", 140_000, "--batch-rows", 140_000)
    sql.import_table("t", folder / "t")
    cases = {"SELECT max(l_comment), count(*) FROM t WHERE l_shipmode = 'AIR'": "in the service, 2 slices",
             "SELECT max(n) FROM (SELECT l_partkey, sum(l_suppkey) n FROM t GROUP BY 1) t": "too many groups",
             "SELECT sum(l_tax + l_quantity + l_discount + l_extendedprice) FROM t": "more than a buffer's 12 MiB"}
    expected = [sql(query) for query in cases]
    sql.use_service(serve("--buffer-size", 12, back_end="cuda", env=gpu()).socket)

    assert [sql(query) for query in cases] == expected
    for query, route in cases.items():
        assert route in sql.explain(query)


@pytest.mark.parametrize("fault", ["illegal_address", "late_notice"], ids=["while waiting", "while queueing"])
def test_an_illegal_address_ends_the_service_and_not_the_query(sql, serve, gpu, lineitem, folder, fault):
    sql.import_table("t", lineitem)
    query = "SELECT l_shipmode, sum(l_tax) FROM t GROUP BY 1 ORDER BY 1"
    expected = sql(query)
    service = serve(back_end="cuda", env=gpu(fault))
    sql.use_service(service.socket)

    assert sql(query) == expected

    log = service.process.communicate(timeout=PATIENCE)[1]
    assert service.process.returncode == 1, log
    assert re.search("the GPU failed: cu.*CUDA_ERROR_ILLEGAL_ADDRESS", log)
    assert counts_in(folder / "report")["left_open"] == 0


@pytest.mark.parametrize("fault, problem", [("no_device", "cuInit: CUDA_ERROR_NO_DEVICE"),
                                            ("out_of_memory", "cuMemAlloc_v2: CUDA_ERROR_OUT_OF_MEMORY")])
def test_without_a_usable_gpu(serve, gpu, folder, fault, problem):
    for wish in [("--back-end", "cuda"), ("--buffers", 4)]:
        assert problem in refused("serve", *wish, "--socket", folder, env=gpu(fault))
        assert counts_in(folder / "report")["left_open"] == 0

    log = serve(back_end="auto", env=gpu(fault)).end()[1]
    assert f"no GPU can be used: {problem}" in log and "on the back end CPU" in log
