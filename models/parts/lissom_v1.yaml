pinwheel: 1
name: lissom_v1
extends: lissom_schedule.yaml
doc: >
  Not a model, but a part that the LISSOM models extend: V1 and its lateral connections, waiting for
  afferent projections.

parameters:
  cortex_density: {default: 48, min: 1, doc: V1 units per unit length; the book uses 142}
  retina_density: 24
  lower_bound: {default: 0.083, doc: Input at which a unit begins to respond}
  upper_bound: {default: 0.633, doc: Input at which a unit saturates}

sheets:
  - name: V1
    radius: 0.5
    density: cortex_density
    settle: tsettle
    transfer:
      - {type: piecewise_linear, lower: lower_bound + lower_rise, upper: upper_bound + upper_rise}

projections:
  - name: LateralExcitatory
    from: V1
    to: V1
    delay: 0.05
    radius: exc_radius
    strength: 0.9
    weights: {type: cloud, size: 2 * 0.10417}
    learning: {type: hebbian, rate: exc_lr + exc_lr_each * n_units}
    normalise: l1

  - name: LateralInhibitory
    from: V1
    to: V1
    delay: 0.05
    radius: 0.22917
    strength: -0.9
    weights: {type: cloud, size: 2 * 0.22917}
    learning: {type: hebbian, rate: 1.80873}
    normalise: l1
