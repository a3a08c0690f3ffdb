"""Seeded random models, and the plain rule for running them, written with nothing held back."""

import random

import numpy as np

TICK = 0.05  # every time in these models is a whole number of ticks
PERIOD = 20


def random_sheet(rng, name):
    width, height = rng.choice([0.6, 1.0, 1.4]), rng.choice([0.5, 1.0, 1.2])
    return {
        "name": name,
        "bounds": [-width / 2, -height / 2, width / 2, height / 2],
        "density": rng.choice([2, 5, 10, 10, 20]),
    }


def random_projection(rng, name, source, dest, ticks):
    projection = {
        "name": name,
        "from": source,
        "to": dest,
        "delay": round(ticks * TICK, 2),
        "radius": rng.choice([0.12, 0.22, 0.42]),
        "shape": rng.choice(["disk", "square"]),
        "strength": rng.choice([-0.7, -0.3, 0.4, 0.6]),
        "weights": rng.choice([{"type": "noise"}, {"type": "gaussian", "size": 0.3}]),
        "normalise": "l1",
        "periodic": rng.random() < 0.15,
    }
    if rng.random() < 0.7:
        projection["learning"] = {"type": rng.choice(["hebbian", "cpca"]), "rate": 0.5}
    return projection


def random_model(seed):
    """Odd seeds have loops with unequal delays among sheets that learn at every turn, so feedback
    is in flight while its projection learns. Even seeds have a chain of sheets that settle."""
    rng = random.Random(seed)
    names = ["A", "B", "C"]
    sheets = [random_sheet(rng, name) for name in ["In", *names]]
    sheets[0]["input"] = {"period": 1, "phase": TICK, "pattern": {"type": "noise"}}
    projections = []
    for sheet, source in zip(sheets[1:], ["In", *names]):
        name = sheet["name"]
        sheet["settle"] = 0 if seed % 2 else rng.randint(1, 5)
        sheet["transfer"] = [{"type": "piecewise_linear", "lower": 0.3, "upper": 1.3}]
        drive = random_projection(rng, "Drive", source, name, rng.choice([1, 3, 27, 45]))
        drive["strength"] = 1.9
        if source != "In" and not seed % 2:
            drive["skip"] = sheets[names.index(source) + 1]["settle"] - 1
        projections.append(drive)
        step = rng.randint(1, 3)
        for k in range(2):
            loop = (rng.choice(names), rng.choice([2, 3, 7, 23])) if seed % 2 else (name, step)
            projections.append(random_projection(rng, f"Loop{k}", loop[0], name, loop[1]))
        if rng.random() < 0.3:
            projections[-1]["modulation"] = {"by": "Drive", "constant": 0.5}
    return {"pinwheel": 1, "name": f"graph{seed}", "sheets": sheets, "projections": projections}


class Projection:
    """Starts from the weights in a state file's group."""

    def __init__(self, spec, group, source_shape):
        self.spec = spec
        self.weights = group["weights"][()].astype(float)
        offsets = np.arange(self.weights.shape[-1]) - self.weights.shape[-1] // 2
        centre = group["centre"][()]
        rows = centre[:, :, 0, None, None] + offsets[:, None]
        cols = centre[:, :, 1, None, None] + offsets[None, :]
        self.cells = rows % source_shape[0], cols % source_shape[1]
        on_sheet = (self.cells[0] == rows) & (self.cells[1] == cols)
        shape = np.hypot(*np.meshgrid(offsets, offsets)) <= offsets[-1] + 0.5
        shape |= spec["shape"] == "square"
        self.present = shape & (on_sheet | spec["periodic"])
        self.n = min(shape.sum(), np.prod(source_shape))
        self.x = np.zeros(self.weights.shape)
        self.activity = np.zeros(centre.shape[:2])
        self.flying = {}

    def deliver(self, tick):
        self.x = self.flying.pop(tick)[self.cells] * self.present
        self.activity = self.spec["strength"] * (self.weights * self.x).sum((2, 3))

    def learn(self, y):
        if rule := self.spec.get("learning"):
            target = self.x - self.weights * (rule["type"] == "cpca")
            self.weights += rule["rate"] / self.n * y[:, :, None, None] * target
        sums = np.abs(self.weights).sum((2, 3), keepdims=True)
        self.weights /= np.where(sums > 0, sums, 1)


def take_turn(sheet, inputs, tick):
    """Returns which activation of its iteration the sheet sends, from 0, or None."""
    due = [p for p in inputs.values() if tick in p.flying]
    if not due:
        return None
    if sheet.pop("over", False):
        for p in inputs.values():
            p.activity = 0 * p.activity
    for p in due:
        p.deliver(tick)
    for p in due:
        if by := p.spec.get("modulation"):
            p.activity *= np.maximum(by["constant"] + inputs[by["by"]].activity, 0)
    done = sheet.get("done", 0)
    activates = sheet["settle"] == 0 or done < sheet["settle"]
    if activates:
        sheet["activity"] = np.clip(sum(p.activity for p in inputs.values()) - 0.3, 0, 1)
    if done == sheet["settle"]:
        for p in inputs.values():
            p.learn(sheet["activity"])
    sheet["done"] = 0 if done == sheet["settle"] else done + 1
    sheet["over"] = not activates
    return done if activates else None


def run_plainly(model, initial, frames, ticks):
    """The arrays, by path, after that many ticks from the state file `initial`."""
    sheets = {
        s["name"]: {**s, "activity": initial[f"sheets/{s['name']}/activity"][()]}
        for s in model["sheets"]
    }
    inputs = {name: {} for name in sheets}
    for spec in model["projections"]:
        group = initial[f"projections/{spec['to']}/{spec['name']}"]
        shape = sheets[spec["from"]]["activity"].shape
        inputs[spec["to"]][spec["name"]] = Projection(spec, group, shape)
    for tick in range(ticks + 1):
        sent = {name: take_turn(sheet, inputs[name], tick) for name, sheet in sheets.items()}
        if tick % PERIOD == 1:
            sheets["In"]["activity"], sent["In"] = frames[tick // PERIOD], 0
        for p in (p for group in inputs.values() for p in group.values()):
            source = p.spec["from"]
            if sent[source] is not None and sent[source] >= p.spec.get("skip", 0):
                p.flying[tick + round(p.spec["delay"] / TICK)] = sheets[source]["activity"]
    arrays = {f"sheets/{name}/activity": sheet["activity"] for name, sheet in sheets.items()}
    for dest, group in inputs.items():
        for name, p in group.items():
            arrays[f"projections/{dest}/{name}/activity"] = p.activity
            arrays[f"projections/{dest}/{name}/weights"] = p.weights
    return arrays
