pinwheel: 1
name: tiny
doc: >
  The smallest useful network, one Hebbian projection from a retina to a cortex
  (Topographica's examples/tiny.ty, which has no paper).

parameters:
  cortex_density: {default: 5, min: 1, doc: V1 units per unit length}
  retina_density: 24

sheets:
  - name: Retina
    radius: 0.6
    density: retina_density
    input:
      period: 1
      phase: 0.05
      pattern:
        type: gaussian
        size: 2 * 0.3 * 1.5 / 7
        aspect: 7 / 1.5
        x: uniform(-0.8, 0.8)
        y: uniform(-0.8, 0.8)
        orientation: uniform(-pi, pi)

  - name: V1
    radius: 0.5
    density: cortex_density
    settle: 0
    transfer: [{type: piecewise_linear, lower: 0, upper: 1}]

projections:
  - name: Afferent
    from: Retina
    to: V1
    delay: 0.05
    radius: 0.2
    shape: square
    strength: 1.0
    weights: {type: noise}
    learning: {type: hebbian, rate: 200}
    normalise: l1
