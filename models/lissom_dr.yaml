pinwheel: 1
name: lissom_dr
extends: parts/lissom_v1.yaml
doc: >
  A LISSOM map of orientation and direction of motion, trained for 20,000 iterations. Four retinas
  hold four moments of one moving pattern (Miikkulainen, Bednar, Choe and Sirosh 2005, Computational
  Maps in the Visual Cortex, chapter 5; Topographica's lissom.ty with dims=['or','dr']).

parameters:
  num_inputs: 1
  lgn_density: 24
  speed: {default: 2/24, min: 0, max: 3/24, doc: Distance moved from one retina to the next}
  # The faster the pattern, the less its four images overlap, and the harder the LGN must be driven:
  # 2.33, 2.38, 2.53 and 2.8 at 0 to 3 24ths, joined by straight lines.
  lgn_strength: max(2.33 + 1.2 * speed, 2.23 + 3.6 * speed, 1.99 + 6.48 * speed)

draws:
  - name: blob
    period: 1
    count: num_inputs
    min_separation: 2.2 * 0.27083
    values:
      x: uniform(-0.75, 0.75)
      y: uniform(-0.75, 0.75)

  - name: motion
    period: 1
    values:
      orientation: uniform(-pi, pi)

sheets:
  - for: {lag: [0, 1, 2, 3]}
    name: Retina$lag
    radius: 0.5 + 0.27083 + 0.375
    density: retina_density
    input:
      period: 1
      phase: 0.05
      pattern:
        # The whole scene turns, and moves at right angles to its Gaussians.
        type: composite
        operator: max
        orientation: motion.orientation
        sweep: $lag * speed
        of:
          - {type: gaussian, each: blob, x: blob.x, y: blob.y, size: 0.088388, aspect: 4.66667}

  - for: {lgn: [LGNOn, LGNOff], lag: [0, 1, 2, 3]}
    name: ${lgn}${lag}
    radius: 0.5 + 0.27083
    density: lgn_density
    settle: 0
    transfer: [{type: piecewise_linear, lower: 0, upper: 1}]

projections:
  - for: &channels
      - {lgn: LGNOn0, lag: 0, sign: 1}
      - {lgn: LGNOn1, lag: 1, sign: 1}
      - {lgn: LGNOn2, lag: 2, sign: 1}
      - {lgn: LGNOn3, lag: 3, sign: 1}
      - {lgn: LGNOff0, lag: 0, sign: -1}
      - {lgn: LGNOff1, lag: 1, sign: -1}
      - {lgn: LGNOff2, lag: 2, sign: -1}
      - {lgn: LGNOff3, lag: 3, sign: -1}
    name: AfferentCenter
    from: Retina$lag
    to: $lgn
    delay: 0.05
    radius: 0.375
    strength: ($sign) * lgn_strength
    shared: true
    weights: {type: gaussian, size: 0.07385, normalise: l1}

  - for: *channels
    name: AfferentSurround
    from: Retina$lag
    to: $lgn
    delay: 0.05
    radius: 0.375
    strength: -($sign) * lgn_strength
    shared: true
    weights: {type: gaussian, size: 0.29540, normalise: l1}

  - for: {lgn: [LGNOn, LGNOff], lag: [0, 1, 2, 3]}
    name: ${lgn}Afferent${lag}
    from: ${lgn}${lag}
    to: V1
    delay: 0.05
    radius: 0.27083
    strength: 1.0
    weights: {type: cloud, size: 2 * 0.27083}
    learning: {type: hebbian, rate: aff_lr / 8}
    normalise: {type: l1, group: afferent}
