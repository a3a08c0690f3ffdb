"""What the tests of state files share. PINWHEEL_THOROUGH=1 runs them at their full length."""

import os
import time

import h5py
import numpy as np
import pytest

from conftest import SOURCE, TIMEOUT

SMALL = SOURCE / "tests" / "io" / "small.yaml"
RETINA = (6, 9)
THOROUGH = os.environ.get("PINWHEEL_THOROUGH") == "1"


def attribute(path, name):
    with h5py.File(path) as file:
        value = file.attrs[name]
    return value.decode() if isinstance(value, bytes) else value


def digest_of(path):
    return attribute(path, "digest")


def array(path, name):
    with h5py.File(path) as file:
        return file[name][()]


def write_frames(path, count, seed=0):
    frames = np.random.default_rng(seed).random((count, *RETINA), dtype=np.float32)
    with h5py.File(path, "w") as file:
        file["frames"] = frames
    return frames


def refusal(pinwheel, *words, status=2, **options):
    """The one line that a failing command prints."""
    quiet = ["--quiet"] if words[0] == "run" else []
    lines = pinwheel(*words, *quiet, status=status, **options).stderr.splitlines()
    assert len(lines) == 1, lines
    return lines[0]


def wait_for(condition, process):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        if process.poll() is not None or time.monotonic() > deadline:
            pytest.fail(f"waited in vain; exit status {process.poll()}")
        time.sleep(0.001)
