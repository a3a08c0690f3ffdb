"""Runs on devices. All but the first test need a build with --enable-offload."""

import json
import os
import re
import resource
import sys
from pathlib import Path

import pytest

from conftest import BUILD, SOURCE, execute

OFFLOAD = os.environ.get("PINWHEEL_OFFLOAD", "no")
offloads = pytest.mark.skipif(OFFLOAD == "no", reason="this build has no devices")

GCAL = ["gcal", "-p", "cortex_density=24"]
# So many inputs bring the first two changes of radius to times 2 and 5.
LISSOM = ["lissom_oo_or", "-p", "cortex_density=24", "-p", "num_inputs=100"]


def run(pinwheel, *words, **options):
    return pinwheel("run", *words, "--threads", 1, "--force", **options)


@pytest.mark.skipif(OFFLOAD != "no", reason="this build has devices")
def test_a_build_without_devices_says_so(pinwheel):
    refusal = run(pinwheel, *GCAL, "--until", 1, "--devices", 0, status=2)
    assert "--enable-offload" in refusal.stderr


@offloads
@pytest.mark.parametrize("model", [GCAL, LISSOM], ids=["gcal", "lissom"])
@pytest.mark.parametrize("devices", ["0", "0,0", "0,1", "auto"])
def test_the_digest_is_the_cpus(pinwheel, digest, model, devices):
    probe = run(pinwheel, "tiny", "--until", 0, "--devices", devices, status=None)
    if OFFLOAD != "host" and "no device 1" in probe.stderr:
        pytest.skip("this machine has one device")
    run(pinwheel, *model, "--until", 8, "-o", "cpu.h5")
    for ranks in (None, 2):
        run(pinwheel, *model, "--until", 8, "-o", "device.h5", "--devices", devices, ranks=ranks)
        assert digest("device.h5") == digest("cpu.h5")
    run(pinwheel, *model, "--until", 3.3, "-o", "part.h5", "--devices", devices)
    run(pinwheel, "part.h5", "--until", 6, "-o", "more.h5")
    run(pinwheel, "more.h5", "--until", 8, "-o", "rest.h5", "--devices", devices)
    assert digest("rest.h5") == digest("cpu.h5")


@offloads
@pytest.mark.parametrize("model", ["som_retinotopy", "modulation", "delta_rule"])
@pytest.mark.parametrize("placement", ["split", "whole"])
def test_other_kinds_of_model(pinwheel, digest, model, placement):
    run(pinwheel, model, "--until", 4, "-o", "cpu.h5")
    where = ["--devices", "0,0", "--placement", placement]
    run(pinwheel, model, "--until", 4, "-o", "device.h5", *where, ranks=2)
    assert digest("device.h5") == digest("cpu.h5")


@offloads
def test_measuring_gives_the_cpus_maps(pinwheel):
    run(
        pinwheel, *GCAL, "-p", "lgn_density=8", "-p", "retina_density=8", "--until", 2, "-o", "s.h5"
    )
    for devices in ("none", "0,0"):
        pinwheel("measure", "s.h5", "orientation", "--devices", devices, "-o", f"{devices}.h5")
    pinwheel("diff", "none.h5", "0,0.h5")


@offloads
def test_what_a_device_cannot_run_stays_on_the_host_and_is_named(pinwheel, digest):
    execute([
        *os.environ.get("CC", "cc").split(), "-shared", "-fPIC", f"-I{SOURCE / 'include'}",
        *execute(["pkg-config", "--cflags", "glib-2.0"]).stdout.split(),
        SOURCE / "examples" / "plugin.c", "-lm", "-o", "plugin.so",
    ])  # fmt: skip
    text = (SOURCE / "examples" / "plugin.yaml").read_text()
    other = "name: Plain, from: Retina, to: V1, delay: 0.05, radius: 0.2, strength: 0.1"
    Path("mixed.yaml").write_text(f"{text}  - {{{other}, weights: {{type: noise}}}}\n")
    model = ["mixed.yaml", "--plugin", "plugin.so", "--until", 3]
    run(pinwheel, *model, "-o", "cpu.h5")
    said = run(pinwheel, *model, "-o", "device.h5", "--devices", 0, "--report", "r.json").stderr
    assert "devices 0 for all projections but these, on the host: V1/Afferent\n" in said
    assert json.loads(Path("r.json").read_text())["ranks"][0]["device_kernel_seconds"] > 0
    assert digest("device.h5") == digest("cpu.h5")


@offloads
def test_a_missing_device_is_refused(pinwheel):
    words = [*GCAL, "--until", 1, "-o", "out.h5", "--devices"]
    assert "no device 99" in run(pinwheel, *words, "0,99", ranks=2, status=2).stderr
    off = {"OMP_TARGET_OFFLOAD": "disabled"}
    for devices in ("0", "auto"):
        assert "device" in run(pinwheel, *words, devices, env=off, status=2).stderr
    assert not Path("out.h5").exists()


@offloads
def test_weights_count_against_the_device_and_not_the_host(pinwheel):
    def limit():
        # LLVM's host devices allocate from this process; a GPU is too small by itself.
        if OFFLOAD == "host":
            resource.setrlimit(resource.RLIMIT_AS, (16 << 30, 16 << 30))

    huge = ["gcal", "-p", "cortex_density=1000", "--until", 1]
    said = run(pinwheel, *huge, "--devices", 0, preexec_fn=limit, status=2).stderr
    assert re.search(r"will not fit on device 0 .* no room for \d+.\d.GB", said)


@offloads
def test_a_large_model_copies_little_and_keeps_two_devices_busy_at_once(pinwheel):
    large = ["gcal", "-p", "cortex_density=196", "--until", 2, "--devices", "0,0"]
    run(pinwheel, *large, "--report", "report.json", "--trace", "trace.json")
    rank = json.loads(Path("report.json").read_text())["ranks"][0]
    events = json.loads(Path("trace.json").read_text())["traceEvents"]
    kernels = [e for e in events if e.get("cat") == "device_kernel"]
    copies = [e for e in events if e.get("cat") == "device_copy"]
    assert sum(e["args"]["bytes"] for e in copies) == rank["device_bytes_copied"]

    # The weights go once, before the first kernel.
    began = min(e["ts"] for e in events if e.get("name") == "Retina")
    running = sum(e["args"]["bytes"] for e in copies if e["ts"] >= began)
    assert 0 < running / 2 < 0.01 * rank["weight_bytes"]
    assert rank["device_bytes_copied"] < 1.1 * rank["weight_bytes"]

    first, second = ([e for e in kernels if e["tid"] == lane] for lane in (1, 2))
    assert any(
        a["ts"] < b["ts"] + b["dur"] and b["ts"] < a["ts"] + a["dur"] for a in first for b in second
    )


LIBRARY = {
    "PINWHEEL_LIBRARY": str(BUILD / ".libs" / "libpinwheel.so"),
    "PYTHONPATH": str(SOURCE / "python"),
}
# Prints what malloc has handed out, during and after each of two runs.
TWO_RUNS = """
import ctypes, pinwheel
class Info(ctypes.Structure):
    _fields_ = [("counts", ctypes.c_size_t * 10)]
info = ctypes.CDLL(None).mallinfo2
info.restype = Info
def show():
    counts = info().counts
    print(counts[4] + counts[7])  # hblkhd and uordblks
for _ in range(2):
    with pinwheel.Simulation("gcal", devices="0,1", threads=1) as sim:
        sim.run(1)
        show()
    show()
"""


@pytest.mark.skipif(OFFLOAD != "host", reason="only the host's devices allocate with malloc")
def test_a_second_run_leaves_device_memory_where_the_first_did():
    printed = execute([sys.executable, "-c", TWO_RUNS], env=LIBRARY).stdout
    during, after_first, _, after_second = map(int, printed.split())
    assert during - after_first > 5e6
    # Less than the smallest of a device's buffers.
    assert abs(after_second - after_first) < 1 << 16


@offloads
def test_the_benchmark_runs_twice_with_one_digest():
    words = ["--density", 24, "--iterations", 2, "--devices", "0,0"]
    table = execute([sys.executable, SOURCE / "bench" / "devices.py", *words], env=LIBRARY)
    digests = re.findall(r"\b[0-9a-f]{16}\b", table.stdout)
    assert len(digests) == 3
    assert len(set(digests)) == 1
