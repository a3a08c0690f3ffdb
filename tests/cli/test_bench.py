"""The benchmark's quick part, on models that take no time."""

import importlib
import shutil
import sys

import pytest

from conftest import BUILD, SOURCE, execute


@pytest.fixture
def quick(monkeypatch):
    monkeypatch.syspath_prepend(SOURCE / "bench")
    return importlib.import_module("quick")


def test_the_dense_floor_counts_each_response(quick, tmp_path, monkeypatch):
    bench = quick.Bench(BUILD, tmp_path, tmp_path / "none.c", 1)
    monkeypatch.setattr(bench, "machine", lambda _, rows, cols: rows * cols / 1e3)
    for model, afferent, lateral in (("gcal", 1, 16), ("cgcal", 20, 20)):
        case = quick.Case(model, 24, 1)
        weights = sum(
            p["connections"] * (lateral if p["from"] == "V1" else afferent)
            for p in bench.check(case)["projections"]
            if p["to"] == "V1"
        )
        assert quick.dense_ms(bench, case) == pytest.approx(weights, rel=0.02)


def test_a_model_is_measured_without_a_yardstick(quick, tmp_path, monkeypatch):
    bench = quick.Bench(BUILD, tmp_path, tmp_path / "none.c", 1)
    monkeypatch.setattr(bench, "machine", lambda *_: 1.0)
    comparison = quick.measure(bench, {"tcal": (quick.Case("tcal", 12, 3, period=240), 1.4)})
    assert comparison.rows[0].megabytes > 0
    assert "| tcal | 3 |" in quick.describe(comparison)
    assert "no yardstick" in quick.describe(comparison)


def test_only_the_manuals_table_and_chart_are_replaced(quick, tmp_path):
    pytest.importorskip("matplotlib")
    (tmp_path / "images").mkdir()
    page = shutil.copyfile(SOURCE / "doc" / "performance.md", tmp_path / "performance.md")
    before = page.read_text(encoding="utf-8")
    row = quick.Row("mine", 2000, ms=2, megabytes=10, dense_ms=7, topographica_ms=100)
    quick.update_manual(quick.Comparison([row], "A chip", [200], 40, 10), tmp_path)
    after = page.read_text(encoding="utf-8")
    assert "| mine | 2,000 | 2 | 50 | 3.5 | 10 |" in after
    assert quick.GENERATED.sub("", after) == quick.GENERATED.sub("", before)
    assert (tmp_path / "images" / "speed.png").read_bytes()[1:4] == b"PNG"


def test_other_parts_cannot_write_the_manual():
    words = [sys.executable, SOURCE / "bench" / "run.py", "cores", "--manual"]
    assert "`quick` or `models`" in execute(words, status=2).stderr


def test_the_floor_is_timed_in_both_layouts(quick, tmp_path):
    bench = quick.Bench(BUILD, tmp_path, tmp_path / "none.c", 1)
    case = quick.Case("tcal", 12, 10, period=240)
    name, *times, ours, alone, packed = importlib.import_module("floor").row(bench, "t", case, 1.4)
    assert [name, ours, alone, packed] == ["t", *["no yardstick"] * 3]
    assert len(times) == 3
    assert all(float(ms) > 0 for ms in times)
