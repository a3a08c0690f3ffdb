pinwheel: 1
name: modulation
doc: >
  A modulated projection. A wandering spotlight of attention multiplies V1's response to a grating,
  and drives nothing by itself.

parameters:
  cortex_density: {default: 24, min: 1, doc: Units per unit length in V1 and Attention}
  retina_density: 24
  gain: {default: 3, doc: The spotlight's centre multiplies the response by 1 + gain}

sheets:
  - name: Retina
    radius: 0.6
    density: retina_density
    input:
      period: 1
      phase: 0.05
      pattern:
        type: sine_grating
        frequency: 4
        orientation: uniform(0, pi)
        phase: uniform(0, 2 * pi)

  - name: Attention
    radius: 0.5
    density: cortex_density
    input:
      period: 1
      phase: 0.05
      pattern:
        type: gaussian
        size: 0.3
        x: uniform(-0.3, 0.3)
        y: uniform(-0.3, 0.3)

  - name: V1
    radius: 0.5
    density: cortex_density
    settle: 0
    transfer: [{type: rectify}]

projections:
  - name: Spotlight
    from: Attention
    to: V1
    delay: 0.05
    one_to_one: true
    strength: gain
    weights: {type: constant}
    combine: {type: none}           # it only modulates

  - name: Afferent
    from: Retina
    to: V1
    delay: 0.05
    radius: 0.1
    strength: 0.25
    weights: {type: cloud, size: 0.08}
    modulation: {by: Spotlight, constant: 1}
    learning: {type: hebbian, rate: 0.001}
    normalise: l1
