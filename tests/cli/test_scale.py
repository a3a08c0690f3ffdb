"""What a rank needs goes with its own part of a model, and a run's cost with its length."""

import json
import shutil
import signal
from pathlib import Path

import h5py
import pytest
from states import SMALL, array, attribute, digest_of, refusal, wait_for

from conftest import SANITIZERS, SOURCE, TIMEOUT, execute

WIDE = ["-p", "cortex_density=98", "-p", "area=32", "--ranks", 1024]


def write_changed_gcal(pinwheel, old, new, *settings):
    text = (Path(__file__).parents[2] / "models" / "gcal.yaml").read_text()
    assert old in text
    Path("m.yaml").write_text(text.replace(old, new))
    return pinwheel.json("check", "m.yaml", *settings)["memory_bytes_per_rank"]


def test_a_rate_that_starts_at_zero_is_forecast_to_learn(pinwheel):
    def forecast(rate):
        return write_changed_gcal(pinwheel, "rate: exc_lr", f"rate: {rate}", *WIDE[:2])

    assert forecast("t / 1e6") == forecast(0.1) > forecast(0)


def test_a_periodic_projection_adds_little_to_the_forecast(pinwheel):
    plain, periodic = (
        write_changed_gcal(pinwheel, "radius: 0.22917", f"radius: 0.22917\n    {line}", *WIDE)
        for line in ("", "periodic: true")
    )
    assert plain <= periodic < 1.1 * plain


PATCHY = SOURCE / "bench" / "gcal_patchy.yaml"


@pytest.mark.parametrize("precision", ["single", "half"])
def test_patchy_fields_are_forecast_to_cost_what_they_keep(pinwheel, precision):
    model = [PATCHY, "-p", "cortex_density=64", "--precision", precision]
    patchy, full = (
        pinwheel.json("check", *model, "-p", f"between={between}")["ranks"][0]
        for between in (0, 1e-9)
    )
    pinwheel("run", *model, "--until", 1, "--report", "r.json")
    (rank,) = json.loads(Path("r.json").read_text())["ranks"]
    assert patchy["weight_bytes"] == pytest.approx(rank["weight_bytes"], rel=0.05)
    assert patchy["weight_bytes"] < 0.6 * full["weight_bytes"]
    assert patchy["memory_bytes"] < full["memory_bytes"]


def test_fields_that_rewire_are_forecast_in_full(pinwheel):
    rewire = "sparse: {rewire: {interval: 100, target_sparsity: 0.3}}"
    Path("m.yaml").write_text(PATCHY.read_text().replace("sparse: true", rewire))
    full = pinwheel.json("check", PATCHY, "-p", "between=1e-9")["ranks"]
    assert pinwheel.json("check", "m.yaml")["ranks"] == full


@pytest.mark.skipif(bool(SANITIZERS), reason="sanitizers cannot run under a memory limit")
def test_a_limit_on_addresses_counts_patchy_fields_in_full(pinwheel):
    model = [PATCHY, "-p", "cortex_density=160"]
    assert pinwheel.json("check", *model)["memory_bytes_per_rank"] < 1e9
    run = pinwheel.argv("run", *model, "--until", 1, "--threads", 1)
    result = execute(["sh", "-c", 'ulimit -v 1000000; exec "$@"', "sh", *run], status=2)
    assert "will not fit" in result.stderr


RING = """
pinwheel: 1
sheets:
  - {name: In, radius: 0.5, density: 40, input: {pattern: %s}}
  - {name: Out, radius: 0.5, density: 40, settle: 3, transfer: [{type: rectify}]}
projections:
  - {name: Flat, from: In, to: Out, radius: 0.05, shared: true, weights: constant, strength: 0.01}
  - {name: Round, from: In, to: Out, radius: 0.1, periodic: true, weights: noise, normalise: l1,
     learning: {type: hebbian, rate: 0.1}, input_transfer: [{type: rectify}]}
  - {name: Back, from: Out, to: Out, radius: 0.15, periodic: true, weights: noise, normalise: l1,
     strength: -0.9}
"""
SPOTS = """{type: composite, operator: max, of: [{type: gaussian, count: 60, size: 0.005,
    x: 'uniform(-0.5, 0.5)', y: 'uniform(-0.5, 0.5)'}]}"""


@pytest.mark.parametrize("pattern", [SPOTS, "{type: noise, normalise: l2}"], ids=["few", "all"])
def test_corner_ranks_read_the_far_side_of_a_periodic_sheet(pinwheel, pattern):
    Path("m.yaml").write_text(RING % pattern)
    pinwheel("run", "m.yaml", "--until", 4, "--record", "Out", "--threads", 1, "-o", "one.h5")
    pinwheel("run", "m.yaml", "--until", 2.12, "--record", "Out", "--threads", 1, "-o", "nine.h5")
    pinwheel("run", "nine.h5", "--until", 4, "--threads", 1, "-o", "nine.h5", ranks=9)
    assert digest_of("nine.h5") == digest_of("one.h5")
    assert datasets("nine.h5") == datasets("one.h5")


def test_scattered_ranks_give_the_same_bits(pinwheel):
    Path("m.yaml").write_text(RING.replace("density: 40", "density: 60") % SPOTS)
    Path("parts.yaml").write_text(IN_PARTS.replace("count: 6}", "count: 2}"))
    run = ["run", "m.yaml", "--until", 2, "--record", "Out", "--measure", "parts.yaml@2"]
    pinwheel(*run, "--threads", 1, "-o", "one.h5")
    scattered = ["--placement", "scattered"]
    pinwheel(*run, "--threads", 1, "-o", "nine.h5", *scattered, "--report", "r.json", ranks=9)
    assert datasets("nine.h5") == datasets("one.h5")
    assert datasets("nine.parts.h5") == datasets("one.parts.h5")
    plans = [pinwheel.json("check", "m.yaml", "--ranks", 9, *how) for how in ([], scattered)]
    assert plans[0]["bytes_received_per_superstep"] < plans[1]["bytes_received_per_superstep"]
    # The ranks' shares differ by a half, so this shows that the run had those blocks.
    for foretold, rank in zip(plans[1]["ranks"], json.loads(Path("r.json").read_text())["ranks"]):
        assert rank["weight_bytes"] == pytest.approx(foretold["weight_bytes"], rel=0.01)


def test_a_very_wide_gcal_is_accepted(pinwheel):
    plan = pinwheel.json("check", "gcal", "-p", "area=200", "--ranks", 256)
    assert plan["connections"] > 5e10


def datasets(path):
    """Each dataset's bytes and checksum."""
    found = {}

    def keep(name, item):
        if isinstance(item, h5py.Dataset):
            found[name] = (item[()].tobytes(), item.attrs["checksum"])

    with h5py.File(path) as file:
        file.visititems(keep)
    return found


IN_PARTS = """
pinwheel: 1
name: parts
sheet: Out
choose: {units: 3}
stages:
  - name: map
    features: {orientation: {period: pi, count: 4}, phase: {period: 2 * pi, count: 6}}
    pattern: {type: sine_grating, orientation: orientation, phase: phase, frequency: 3}
    maps: [orientation]
    tuning: [orientation]
  - {name: lateral, lateral: map.orientation}
  - {name: centres, centre_of_gravity: true}
  - name: look
    features: {seed: {count: 2}}
    pattern: {type: noise, seed: seed}
    decode: map.orientation
    record: true
    receptive_fields: 2
"""


def test_ranks_in_a_grid_write_the_maps_that_one_would(pinwheel):
    Path("m.yaml").write_text(RING % SPOTS)
    Path("parts.yaml").write_text(IN_PARTS)
    pinwheel("run", "m.yaml", "--until", 2, "-o", "state.h5")
    for name, ranks in [("one.h5", None), ("nine.h5", 9)]:
        pinwheel("measure", "state.h5", "parts.yaml", "--threads", 1, "-o", name, ranks=ranks)
    assert datasets("nine.h5") == datasets("one.h5")
    for name in ["Back_weights", "Back_like_share", "Round_cog_x", "look", "activity"]:
        assert array("nine.h5", f"Out/{name}").max() > 0


BULKY = """
pinwheel: 1
name: bulky
sheet: Out
stages: [{name: look, duration: 40, pattern: {type: noise}, record: true}]
"""


def test_a_large_series_that_is_written_less_often_lacks_nothing(pinwheel):
    """Each time adds 0.8 MB, so the last ones wait."""
    Path("m.yaml").write_text(RING % SPOTS)
    Path("bulky.yaml").write_text(BULKY)
    run = ["run", "m.yaml", "--threads", 1, "--measure", "bulky.yaml@1", "--resume"]
    pinwheel(*run, "--until", 17, "-o", "often.h5", "--checkpoint-every", 1)
    pinwheel(*run, "--until", 13, "-o", "seldom.h5")
    pinwheel(*run, "--until", 17, "-o", "seldom.h5", ranks=2)
    assert Path("seldom.bulky.h5").stat().st_size > 12e6
    assert list(array("seldom.bulky.h5", "Out/time")) == list(range(1, 18))
    assert datasets("seldom.bulky.h5") == datasets("often.bulky.h5")


SIDE_BY_SIDE = """
pinwheel: 1
name: many
choose: {units: 3}
model: {aff_strength: 2}
stages:
  - {name: map, protocol: orientation, set: {num_phase: 10}}
  - {name: input, protocol: orientation, set: {num_phase: 10}, afferent: true, batch: false}
  - name: course
    features: {x: {range: [-0.3, 0.3], count: 40}}
    pattern: {type: gaussian, size: 0.1, x: x}
    baseline: 0.1
    curve: [x, time]
  - name: noise
    features: {seed: {count: 41}}
    pattern: {type: noise, seed: seed}
    record: true
    receptive_fields: 2
  - {name: learn, plastic: true, duration: 2, pattern: {type: noise}}
  - {name: after, protocol: orientation, set: {num_phase: 10}}
"""
SMALL_GCAL = ["gcal", "-p", "cortex_density=12", "-p", "retina_density=8", "-p", "lgn_density=8"]


def test_trials_side_by_side_give_the_same_bits(pinwheel):
    Path("many.yaml").write_text(SIDE_BY_SIDE)
    pinwheel("run", *SMALL_GCAL, "--until", 20.42, "-o", "state.h5")
    measure = ["measure", "state.h5", "many.yaml", "-o"]
    pinwheel(*measure, "one.h5", "--threads", 1)
    assert array("one.h5", "V1/tuning").max() > 0
    for threads, ranks in [([], None), (["--threads", 3], None), (["--threads", 1], 3)]:
        pinwheel(*measure, "many.h5", *threads, ranks=ranks)
        assert datasets("many.h5") == datasets("one.h5")


FAILING = """
pinwheel: 1
name: failing
stages:
  - name: late
    features: {n: {count: 40}}
    pattern: {type: gaussian, size: 'if(n < 30, 0.1, -n)'}
    maps: [n]
"""


def test_trials_side_by_side_stop_at_the_first_failure(pinwheel):
    Path("failing.yaml").write_text(FAILING)
    pinwheel("run", *SMALL_GCAL, "--until", 0, "-o", "state.h5")
    measure = ["measure", "state.h5", "failing.yaml", "-o", "maps.h5", "--quiet", "--threads"]
    alone = pinwheel(*measure, 1, status=2).stderr.strip()
    assert "-30" in alone
    assert pinwheel(*measure, 3, status=2).stderr.splitlines()[-1] == alone
    # Rank 0 has the second trial, and so rank 1 the 31st.
    assert f"{alone} (rank 1, " in pinwheel(*measure, 1, status=2, ranks=2).stderr
    assert not Path("maps.h5").exists()


RECORDED = ["run", SMALL, "-p", "density=24", "--threads", 1, "--quiet", "--resume"]
RECORD = ["--record", "V1", "--record", "V1/threshold@3"]


@pytest.fixture
def stopped_apart(background):
    """The time of the checkpoint a.h5, whose frames are in three or more pieces."""
    apart = ["--recordings-apart", "--checkpoint-every", 100]
    process = background(*RECORDED, *RECORD, *apart, "--until", 1e6, "-o", "a.h5")
    wait_for(lambda: list(Path().glob("a.h5.frames-*/000002.h5")), process)
    process.send_signal(signal.SIGTERM)
    assert process.wait(TIMEOUT) == 75
    return attribute("a.h5", "time")


def test_recordings_that_were_apart_end_in_the_state_file(pinwheel, stopped_apart):
    (folder,) = Path().glob("a.h5.frames-*")
    pieces = sorted(folder.iterdir())
    assert len(array("a.h5", "recordings/V1/time")) == 0
    pinwheel("info", pieces[1])
    assert pinwheel.json("info", "a.h5")["recordings_in"] == folder.name
    # As if a later leg had written its piece, and been killed before its checkpoint.
    shutil.copy(pieces[0], folder / f"{len(pieces):06}.h5")

    further = ["--until", stopped_apart + 5, "--checkpoint-every", 2]
    pinwheel(*RECORDED, *RECORD, *further[:2], "-o", "straight.h5")
    frames = array("straight.h5", "recordings/V1/activity")
    apart = b"".join(array(piece, "recordings/V1/activity").tobytes() for piece in pieces)
    assert len(apart) > 2 << 20 and frames.tobytes().startswith(apart)

    pinwheel("run", "a.h5", *further, "-o", "elsewhere.h5")
    assert list(Path().glob("*.frames-*")) == [folder]
    pinwheel(*RECORDED, *further, "-o", "a.h5", ranks=2)
    assert list(Path().glob("*.frames-*")) == []
    assert datasets("a.h5") == datasets("elsewhere.h5") == datasets("straight.h5")


def test_a_run_writes_again_the_pieces_that_were_deleted(pinwheel, background):
    apart = ["--recordings-apart", "--checkpoint-every", 100]
    process = background(*RECORDED, *RECORD, *apart, "--until", 1e6, "-o", "a.h5")
    wait_for(lambda: list(Path().glob("a.h5.frames-*/000001.h5")), process)
    next(Path().glob("a.h5.frames-*/000000.h5")).unlink()
    wait_for(lambda: list(Path().glob("a.h5.frames-*/000000.h5")), process)
    process.send_signal(signal.SIGTERM)
    assert process.wait(TIMEOUT) == 75
    until = ["--until", attribute("a.h5", "time") + 1]
    pinwheel(*RECORDED, *until, "-o", "a.h5")
    pinwheel(*RECORDED, *RECORD, *until, "-o", "straight.h5")
    assert datasets("a.h5") == datasets("straight.h5")


def test_a_wrong_or_missing_piece_is_refused(pinwheel, stopped_apart):
    first, second, *_ = sorted(Path().glob("a.h5.frames-*/*.h5"))
    resume = [*RECORDED, "--until", stopped_apart, "-o", "a.h5"]
    shutil.copy(first, second)
    assert "damaged or was edited: its /recordings/V1" in refusal(pinwheel, *resume)
    second.unlink()
    assert f"{second}: cannot read" in refusal(pinwheel, *resume, ranks=2)
    assert f"{second} is missing" in refusal(pinwheel, "info", "a.h5")
    assert first.exists()
    pinwheel("measure", "a.h5", "centre_of_gravity", "-o", "maps.h5")
