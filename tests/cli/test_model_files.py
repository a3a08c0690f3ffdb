"""The model language, through the command."""

import re
from pathlib import Path

import pytest

from conftest import SOURCE

SMALL = ("-p", "cortex_density=6")


@pytest.fixture
def run(pinwheel, digest):
    def to_digest(model, *options):
        pinwheel("run", model, "--until", 3, "-o", "out.h5", "--force", "--quiet", *options)
        return digest("out.h5")

    return to_digest


@pytest.mark.parametrize("model", ["gcal_od", "lissom_or", "gcal_waves"])
def test_the_flat_model_runs_to_the_same_digest(pinwheel, run, model):
    options = (*SMALL, "-p", "seed=2")
    Path("flat.yaml").write_text(pinwheel("check", model, *options, "--expand").stdout)
    assert run("flat.yaml") == run(model, *options)


def test_a_file_saved_another_way_gives_the_clean_digest(run):
    text = (SOURCE / "models" / "gcal.yaml").read_text()
    for old, new in [
        ("gain_control: true", "gain_control: yes"),
        ("homeostasis: true", "homeostasis: True"),
        ("aff_lr: 0.1", "aff_lr: 1e-1"),
        ("delay: 0.05", "delay: .05"),
        ("settle: 16", 'settle: "16"'),
        ("t_init", "Schwelle_θ"),
        ("\n", "\r\n"),
    ]:
        assert old in text
        text = text.replace(old, new)
    path = Path("meine Modelle") / "größer als.yaml"
    path.parent.mkdir()
    path.write_bytes(text.encode("utf-8-sig"))
    assert run(path, *SMALL) == run("gcal", *SMALL)


def test_a_mistake_is_reported_once_on_several_ranks(pinwheel):
    text = (SOURCE / "models" / "gcal.yaml").read_text()
    line = text[: text.index("settle: 16")].count("\n") + 1
    Path("bad.yaml").write_text(text.replace("settle: 16", "setle: 16"))
    said = pinwheel("run", "bad.yaml", "--until", 1, ranks=2, status=2).stderr
    assert said.count(f"bad.yaml:{line}:5: unknown key 'setle'; did you mean 'settle'?") == 1


def test_the_manuals_models_run(run):
    page = (SOURCE / "doc" / "model-files.md").read_text()
    samples = re.findall(r"```yaml\n(.*?)```", page, flags=re.DOTALL)
    digests = set()
    for sample in samples:
        Path("sample.yaml").write_text(sample)
        digests.add(run("sample.yaml", *(SMALL if "extends" in sample else ())))
    assert len(digests) == len(samples) >= 3
