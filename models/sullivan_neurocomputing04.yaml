pinwheel: 1
name: sullivan_neurocomputing04
doc: >
  A temporal trace and a Kohonen neighbourhood, meant to grow complex cells in 12,000 iterations
  (after Sullivan and de Sa 2004, Neurocomputing 58-60:827). This is Topographica's untested version,
  which does not grow them. Its line differs: here it moves at right angles to itself.

parameters:
  cortex_density: {default: 50, min: 1, doc: Units per unit length in both layers}
  retina_density: 40
  # Topographica's 0.5 makes the radius and the rate double every 1,500 iterations. 2 halves them.
  decay_base: {default: 0.5, min: 0.1}
  # Topographica's 3.5 is in sheet widths, so that all of V1 is always active.
  v1_radius: {default: 3.5, min: 0, doc: Of the neighbourhood of V1's winner}

sheets:
  - name: Retina
    radius: 0.5
    density: retina_density
    input:
      period: 1
      phase: 0.05
      pattern: {type: crossing_line, thickness: 0.006, smoothing: 0.05, speed: 0.06}

  - name: V1
    radius: 0.5
    density: cortex_density
    settle: 0
    transfer: [{type: winner, radius: v1_radius}]

  - name: Complex Cell Layer
    radius: 0.5
    density: cortex_density
    settle: 0
    transfer:
      - type: winner
        radius: 0.25 * decay_base^(-t / 1500)

projections:
  - name: RetinaToV1
    from: Retina
    to: V1
    delay: 0.05
    radius: 0.1
    shape: square
    # All the units in each 0.2 by 0.2 block look at the same place.
    mapping:
      x: x - fmod(x + 0.4875, 0.2) + 0.1
      y: y - fmod(y + 0.4875, 0.2) + 0.08125
    strength: 1.0
    weights:
      type: line
      thickness: 0.006
      smoothing: 0.05
      orientation: uniform(0, 2 * pi)

  - name: V1ToComplex Cell Layer
    from: V1
    to: Complex Cell Layer
    delay: 0.05
    radius: 0.1
    shape: square
    strength: 1.0
    weights: {type: noise}
    learning:
      type: trace
      trace_strength: 0.2
      rate: 0.99 * decay_base^(-t / 1500)
