"""Stopping and going on: exact resumes, branches, --load, --input and recordings."""

import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from states import SMALL, THOROUGH, array, attribute, digest_of, refusal, write_frames
from test_models import MODELS
from test_models import SMALL as SMALLER

from conftest import SOURCE


@pytest.mark.parametrize("model", MODELS if THOROUGH else ["gcal", "som_retinotopy"])
def test_a_model_resumes_on_any_ranks(pinwheel, model):
    start = [model, "-p", "cortex_density=13", *SMALLER.get(model, [])]
    pinwheel("run", *start, "--until", 30, "-o", "straight.h5")
    for first in (10, 10.35):
        pinwheel("run", *start, "--until", first, "-o", "a.h5", "--force")
        pinwheel("run", "a.h5", "--until", 20, "-o", "b.h5", "--force", ranks=3)
        pinwheel("run", "b.h5", "--for", 10, "-o", "b.h5", ranks=2)
        assert digest_of("b.h5") == digest_of("straight.h5")


def test_the_file_shows_no_partition_and_recordings_have_no_gap(pinwheel):
    record = ["--record", "V1", "--record", "Late@2.5"]
    pinwheel("run", SMALL, "--until", 20, *record, "-o", "straight.h5")
    pinwheel("run", SMALL, "--until", 7.35, *record, "-o", "a.h5", ranks=3)
    pinwheel("run", "a.h5", "--until", 15, "--placement", "whole", "-o", "a.h5", ranks=2)
    pinwheel("run", "a.h5", "--until", 20, "--threads", 3, *record, "-o", "a.h5")
    assert "only in" not in pinwheel("diff", "a.h5", "straight.h5").stdout
    times = [round(k + 0.05 * step, 2) for k in range(20) for step in range(2, 10)]
    assert array("a.h5", "recordings/V1/time").tolist() == times
    assert array("a.h5", "recordings/Late/time").tolist() == [2.5 * k for k in range(1, 9)]
    for sheet in ("V1", "Late"):
        last = array("a.h5", f"recordings/{sheet}/activity")[-1]
        assert last.any() and (last == array("a.h5", f"sheets/{sheet}/activity")).all()


def test_weights_wider_than_a_band_resume(pinwheel):
    """Four rows of these fields are over the 4 MB that are moved at once."""
    wide = "bounds: [-30, -0.5, 30, 0.5]"
    text = SMALL.read_text().replace("V1, radius: 0.5", f"V1, {wide}")
    Path("wide.yaml").write_text(text.replace("reach: 0.4", "reach: 2.5"))
    pinwheel("run", "wide.yaml", "--until", 3, "-o", "straight.h5")
    pinwheel("run", "wide.yaml", "--until", 2, "-o", "a.h5")
    assert array("a.h5", "projections/V1/Lateral/weights")[:4].nbytes > 4 << 20
    pinwheel("run", "a.h5", "--until", 3, "-o", "a.h5")
    pinwheel("diff", "a.h5", "straight.h5")


def test_a_state_file_carries_its_images(pinwheel):
    Path("picture.pgm").write_bytes(b"P5 16 16 255\n" + bytes(range(256)))
    image = "pattern: {type: image, file: picture.pgm, x: 'uniform(-0.2, 0.2)'}"
    Path("model.yaml").write_text(SMALL.read_text().replace("pattern: {type: noise}", image))
    pinwheel("run", "model.yaml", "--until", 6, "-o", "straight.h5")
    pinwheel("run", "model.yaml", "--until", 3, "-o", "a.h5")
    Path("picture.pgm").unlink()
    assert "picture.pgm" in refusal(pinwheel, "run", "model.yaml", "--until", 1)
    Path("model.yaml").unlink()
    pinwheel("run", "a.h5", "--until", 6, "-o", "a.h5")
    assert digest_of("a.h5") == digest_of("straight.h5")


def test_format_1_resumes_to_its_known_digest(pinwheel):
    pinwheel("run", SOURCE / "tests" / "io" / "format-1.h5", "--until", 30, "-o", "a.h5")
    assert digest_of("a.h5") == "1532ab51dd65c618"
    assert array("a.h5", "recordings/V1/time").tolist() == [5, 10, 15, 20, 25, 30]


def test_a_branch_changes_parameters_from_then_on(pinwheel):
    pinwheel("run", SMALL, "--until", 5, "-o", "trunk.h5")
    pinwheel("run", "trunk.h5", "-p", "rate=0", "--until", 10, "-o", "straight.h5")
    for until in (7.2, 10):
        pinwheel("run", "trunk.h5", "-p", "rate=0", "--until", until, "-o", "a.h5", "--resume")
    assert digest_of("a.h5") == digest_of("straight.h5")
    weights = "projections/V1/Left/weights"
    np.testing.assert_allclose(array("a.h5", weights), array("trunk.h5", weights), rtol=1e-5)
    info = pinwheel.json("info", "a.h5")
    assert info["parameters"]["rate"] == 0
    story = [(entry["event"], entry["time"]) for entry in info["provenance"]]
    assert story == [("start", 0), ("resume", 5), ("branch", 5), ("resume", 7.2)]
    assert info["provenance"][2]["changes"] == ["rate=0"]
    assert info["provenance"] == json.loads(attribute("a.h5", "provenance"))

    branch = ["run", "trunk.h5", "--until", 10, "-p"]
    assert "density" in refusal(pinwheel, *branch, "density=8", "-o", "b.h5")
    assert "branch" in refusal(pinwheel, *branch, "rate=0", "-o", "trunk.h5")
    assert "another run" in refusal(pinwheel, *branch, "rate=1", "-o", "a.h5", "--resume")


def test_a_run_of_an_installed_model_resumes_after_an_upgrade(pinwheel, monkeypatch):
    Path("earlier").mkdir()
    text = (SOURCE / "models" / "gcal.yaml").read_text()
    Path("earlier/gcal.yaml").write_text(text.replace("size: 0.088388", "size: 0.09"))
    gcal = ["run", "gcal", "-p", "cortex_density=8", "--resume", "--until"]
    monkeypatch.setenv("PINWHEEL_PATH", "earlier")
    pinwheel(*gcal, 2, "-o", "a.h5")
    pinwheel(*gcal, 4, "-o", "whole.h5")
    # A user's own file that has changed is another model.
    monkeypatch.setenv("PINWHEEL_PATH", str(SOURCE / "models"))
    assert "another run" in refusal(pinwheel, *gcal, 4, "-o", "a.h5")
    monkeypatch.setenv("PINWHEEL_PATH", "")
    assert "another run" in refusal(pinwheel, *gcal, 4, "-o", "a.h5", "-p", "seed=7")
    assert "has changed since" in pinwheel(*gcal, 4, "-o", "a.h5").stderr
    assert pinwheel.json("info", "a.h5")["digest"] == pinwheel.json("info", "whole.h5")["digest"]


def test_a_model_whose_images_were_installed_elsewhere_resumes(pinwheel, monkeypatch):
    shutil.copytree(SOURCE / "models", "earlier")
    images = ["run", "gcal_images", "-p", "cortex_density=8", "--resume", "-o", "a.h5", "--until"]
    monkeypatch.setenv("PINWHEEL_PATH", "earlier")
    pinwheel(*images, 1)
    monkeypatch.setenv("PINWHEEL_PATH", "")
    assert "has changed since" in pinwheel(*images, 2).stderr


def test_only_a_runs_own_output_is_replaced(pinwheel):
    run = ["run", SMALL, "--until", 1e9, "-o"]  # so that a late check would never come
    pinwheel("run", SMALL, "--until", 2, "-o", "a.h5")
    Path("notes.txt").write_text("precious")
    before = Path("a.h5").read_bytes()
    assert "--force" in refusal(pinwheel, *run, "a.h5")
    reseeded = refusal(pinwheel, *run, "a.h5", "--resume", "-p", "seed=7")
    assert "another run" in reseeded and "'seed' differs" in reseeded
    assert "not an HDF5 file" in refusal(pinwheel, *run, "notes.txt", "--resume")
    assert "absent/a.h5" in refusal(pinwheel, *run, "absent/a.h5", ranks=2)
    assert "time 2" in refusal(pinwheel, "run", "a.h5", "--until", 1, "-o", "a.h5")
    assert Path("a.h5").read_bytes() == before and Path("notes.txt").read_text() == "precious"
    pinwheel("run", SMALL, "--until", 1, "-o", "a.h5", "--force")
    assert attribute("a.h5", "time") == 1
    assert sorted(path.name for path in Path().iterdir()) == ["a.h5", "notes.txt"]


def test_load_recovers_our_own_weights_exactly(pinwheel):
    pinwheel("run", SMALL, "--until", 20, "-o", "a.h5")
    pinwheel("run", SMALL, "--load", "a.h5", "--for", 0, "-o", "b.h5", ranks=2)
    assert attribute("b.h5", "time") == 20
    assert (array("a.h5", "resume/projections/V1/Left/scale") != 1).any()
    for name in (
        "sheets/V1/threshold",
        "projections/V1/Lateral/weights",
        "resume/projections/V1/Left/scale",
        "resume/projections/V1/Left/sum",
        "resume/projections/V1/Left/rounding",
    ):
        assert (array("a.h5", name) == array("b.h5", name)).all(), name
    assert not array("b.h5", "sheets/V1/activity").any()


def test_load_into_another_normalisation_sums_afresh(pinwheel):
    pinwheel("run", SMALL, "--until", 3, "-o", "a.h5")
    Path("l2.yaml").write_text(SMALL.read_text().replace("type: l1", "type: l2"))
    pinwheel("run", "l2.yaml", "--load", "a.h5", "--for", 0, "-o", "b.h5")
    scale, sums = (array("b.h5", f"resume/projections/V1/Left/{name}") for name in ("scale", "sum"))
    squares = array("b.h5", "projections/V1/Left/weights") ** 2
    np.testing.assert_allclose(sums * scale**2, squares.sum(axis=(2, 3)), 1e-5)


def test_load_takes_edited_and_partial_files(pinwheel):
    name = "projections/V1/Left/weights"
    pinwheel("run", SMALL, "--until", 3, "-o", "a.h5")
    load = ["run", SMALL, "--for", 0, "-o", "b.h5", "--load"]
    with h5py.File("a.h5", "r+") as file:
        file[name][0] = 0
    assert "checksum" in refusal(pinwheel, *load, "a.h5")
    with h5py.File("a.h5", "r+") as file, h5py.File("part.h5", "w") as part:
        del file[name].attrs["checksum"]
        part[f"saved/{name}"] = file[name][()].astype(">f8")
    assert "digest" in refusal(pinwheel, "run", "a.h5", "--for", 1)
    assert "FILE:GROUP" in refusal(pinwheel, *load, "part.h5")
    for source in ("a.h5", "part.h5:/saved/"):
        notes = pinwheel(*load, source, "--force").stderr
        assert (array("b.h5", name) == array("a.h5", name)).all()
    assert "sheets/V1/threshold" in notes and name not in notes


def test_input_frames_resume_where_they_were(pinwheel):
    frames = write_frames("in.h5", 10)
    start = ["run", SMALL, "--input", "Retina=in.h5:frames", "--record", "Retina"]
    assert "needs 11" in refusal(pinwheel, *start, "--until", 11, "-o", "a.h5")
    pinwheel(*start, "--until", 3.5, "-o", "a.h5", ranks=2)
    pinwheel("run", "a.h5", "--until", 6, "-o", "a.h5")
    shutil.move("in.h5", "moved.h5")
    assert "--input" in refusal(pinwheel, "run", "a.h5", "--until", 10)
    write_frames("in.h5", 10, seed=1)
    assert "changed" in refusal(pinwheel, "run", "a.h5", "--until", 10)
    pinwheel("run", "a.h5", "--input", "Retina=moved.h5:frames", "--until", 10, "-o", "a.h5")
    assert (array("a.h5", "recordings/Retina/activity") == frames).all()

    pinwheel("run", "a.h5", "--input", "Retina=in.h5:frames", "--for", 1, "-o", "b.h5")
    assert (array("b.h5", "sheets/Retina/activity") == array("in.h5", "frames")[0]).all()
    assert "own pattern" in pinwheel("run", "a.h5", "--for", 1).stderr
