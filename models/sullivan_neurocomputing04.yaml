pinwheel: 1
name: sullivan_neurocomputing04
doc: >
  A temporal trace and a Kohonen neighbourhood, meant to grow complex cells in 12,000 iterations
  (after Sullivan and de Sa 2004, Neurocomputing 58-60:827). The defaults are those of
  Topographica's untested script, which does not grow them; -p mended=true does. The script's line
  differs: here it moves at right angles to itself.

parameters:
  cortex_density: {default: 50, min: 1, doc: Units per unit length in both layers}
  retina_density: 40
  mended: {default: false, doc: Changes the script's network into one that grows complex cells}
  # Topographica's 0.5 makes the radius and the rate double every 1,500 iterations. 2 halves them.
  decay_base: {default: "if(mended, 2, 0.5)", min: 0.1}
  # Topographica's 3.5 is in sheet widths, so that all of V1 is always active.
  v1_radius: {default: 3.5, min: 0, doc: Of the neighbourhood of V1's winner unless mended}
  v1_threshold: {default: 0.6, min: 0, max: 1, doc: The match that a mended simple cell needs}
  # At Topographica's 0.05 a line nearly fills a simple cell's field, at any orientation.
  smoothing: {default: "if(mended, 0.02, 0.05)", min: 0, doc: Of the line and of simple cells}
  # Topographica's 0.1 is as wide as one block of simple cells, so there is little to pool.
  complex_radius: {default: "if(mended, 1, 0.1)", min: 0.01, doc: Of a complex cell's field}
  trace_strength: {default: 0.2, min: 0, max: 1, doc: The present's share; 1 is no trace}

sheets:
  - name: Retina
    radius: 0.5
    density: retina_density
    input:
      period: 1
      phase: 0.05
      pattern: {type: crossing_line, thickness: 0.006, smoothing: smoothing, speed: 0.06}

  - name: V1
    radius: 0.5
    density: cortex_density
    settle: 0
    transfer:
      - {type: winner, radius: v1_radius, when: not(mended)}
      - {type: piecewise_linear, lower: v1_threshold, upper: 1, when: mended}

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
    # Mended, a line that matches a cell's weights gives about 1.
    strength: if(mended, 1 / (retina_density * sqrt(0.225 * (0.006 + sqrt(pi) * smoothing))), 1)
    normalise: {type: l2, when: mended}
    weights:
      type: line
      thickness: 0.006
      smoothing: smoothing
      orientation: uniform(0, 2 * pi)

  - name: V1ToComplex Cell Layer
    from: V1
    to: Complex Cell Layer
    delay: 0.05
    radius: complex_radius
    shape: square
    strength: 1.0
    weights: {type: noise}
    # Without this, whichever cell has learned least has the largest weights, and wins.
    normalise: {type: l2, when: mended}
    learning:
      type: trace
      trace_strength: trace_strength
      # Mended, the rate is for each connection, not shared among them.
      rate: 0.99 * if(mended, n_units, 1) * decay_base^(-t / 1500)
