pinwheel: 1
name: obermayer_pnas90
doc: >
  A fully connected Kohonen map learns position and orientation in 30,000 iterations
  (Obermayer et al. 1990, PNAS 87:8345). As in Topographica, the sheets have edges; the paper's
  wrap round.

parameters:
  cortex_density: {default: 25, min: 1, doc: V1 units per unit length; the paper uses 256}
  retina_density: 30
  duration: {default: 30000, min: 1, doc: When the neighbourhood and the rate stop falling}

sheets:
  - name: Retina
    radius: 0.5
    density: retina_density
    input:
      period: 1
      phase: 0.05
      pattern:
        type: gaussian
        size: 2 * 0.09 / sqrt(2)
        aspect: 0.23 / 0.09
        x: uniform(-0.5, 0.5)
        y: uniform(-0.5, 0.5)
        orientation: uniform(-pi, pi)

  - name: V1
    radius: 0.5
    density: cortex_density
    settle: 0
    transfer:
      - type: winner
        # Two straight lines, in 256ths of the width: 240 to 60 at half time, then 60 to 2.
        radius: max(240 - 360 * t / duration, 118 - 116 * t / duration, 2) / 256

projections:
  - name: RetinaToV1
    from: Retina
    to: V1
    delay: 0.10
    radius: 1.0                     # reaches the whole retina from any unit
    shape: square
    strength: 1.0
    weights: {type: noise}
    learning:
      type: kohonen
      rate: max(0.09 - 0.07 * t / duration, 0.02)
