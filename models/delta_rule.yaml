pinwheel: 1
name: delta_rule
doc: >
  Learning from a teacher. By the delta rule, Output learns to show the mirror image of a spot on the
  retina, in about 2,000 iterations.

parameters:
  cortex_density: {default: 16, min: 1, doc: Units per unit length in Output and Teacher}
  retina_density: 16
  rate: {default: 20, min: 0, doc: Shared among a field's connections}

draws:
  - name: spot
    period: 1
    values:
      x: uniform(-0.5, 0.5)
      y: uniform(-0.5, 0.5)

sheets:
  - for:
      - {sheet: Retina, density: retina_density, x: spot.x}
      - {sheet: Teacher, density: cortex_density, x: -spot.x}
    name: $sheet
    radius: 0.5
    density: $density
    input:
      period: 1
      phase: 0.05
      pattern: {type: gaussian, size: 0.2, x: $x, y: spot.y}

  - name: Output
    radius: 0.5
    density: cortex_density
    settle: 0

projections:
  - name: Target
    from: Teacher
    to: Output
    delay: 0.05
    one_to_one: true
    strength: 1.0
    weights: {type: constant}
    combine: {type: none}           # it only teaches

  - name: Afferent
    from: Retina
    to: Output
    delay: 0.05
    radius: 1.0                     # reaches the whole retina from any unit
    shape: square
    strength: 1.0
    weights: {type: noise, scale: 0.01}
    learning: {type: delta, rate: rate, teacher: Target}
