pinwheel: 1
name: lissom_cr
extends: parts/lissom_v1.yaml
doc: >
  A LISSOM map of orientation and colour, from three kinds of cone and four opponent channels
  (after Bednar, De Paula and Miikkulainen 2005, Neurocomputing 65-66:69). The network is that of
  Topographica's lissom.ty with dims=['or','cr']. It sees coloured Gaussians, where the paper used
  photographs.

parameters:
  num_inputs: 1
  lgn_density: 24
  lgn_strength: 2.33
  # Blue excites one opponent channel, where red and green each excite three. 2 lets blue compete.
  blue_strength: {default: 1, min: 0, doc: Of V1's projection from the blue ON channel}
  saturation: {default: 1, min: 0, max: 1, doc: The strongest colour shown; 0 is all white}

draws:
  - name: blob
    period: 1
    count: num_inputs
    min_separation: 2.2 * 0.27083
    values:
      x: uniform(-0.75, 0.75)
      y: uniform(-0.75, 0.75)
      orientation: uniform(-pi, pi)
      hue: uniform(0, 1)
      saturation: uniform(0, saturation)

sheets:
  - for:
      - {cone: Red, hue: 0}
      - {cone: Green, hue: 1/3}
      - {cone: Blue, hue: 2/3}
    name: ${cone}Retina
    radius: 0.5 + 0.27083 + 0.375
    density: retina_density
    input:
      period: 1
      phase: 0.05
      pattern:
        type: composite
        operator: max
        of:
          - type: gaussian
            each: blob
            size: 0.088388
            aspect: 4.66667
            x: blob.x
            y: blob.y
            orientation: blob.orientation
            # HSV: a cone is fully on within 1/6 of a turn of its own hue, and least beyond 1/3.
            scale: >
              1 - blob.saturation *
              min(1, max(0, 6 * abs(blob.hue - $hue - round(blob.hue - $hue)) - 1))

  - for: {channel: [Red-Green, Green-Red, Blue-RedGreen, Luminosity], lgn: [LGNOn, LGNOff]}
    name: $channel $lgn
    radius: 0.5 + 0.27083
    density: lgn_density
    settle: 0
    transfer: [{type: piecewise_linear, lower: 0, upper: 1}]

projections:
  - for: &wiring
      - {channel: Red-Green,     name: Center,        cone: Red,   size: 0.07385, share: 1}
      - {channel: Red-Green,     name: Surround,      cone: Green, size: 0.29540, share: -1}
      - {channel: Green-Red,     name: Center,        cone: Green, size: 0.07385, share: 1}
      - {channel: Green-Red,     name: Surround,      cone: Red,   size: 0.29540, share: -1}
      - {channel: Blue-RedGreen, name: CenterBlue,    cone: Blue,  size: 0.07385, share: 1}
      - {channel: Blue-RedGreen, name: CenterRed,     cone: Red,   size: 0.07385, share: -1/2}
      - {channel: Blue-RedGreen, name: CenterGreen,   cone: Green, size: 0.07385, share: -1/2}
      - {channel: Luminosity,    name: CenterRed,     cone: Red,   size: 0.07385, share: 1/3}
      - {channel: Luminosity,    name: CenterGreen,   cone: Green, size: 0.07385, share: 1/3}
      - {channel: Luminosity,    name: CenterBlue,    cone: Blue,  size: 0.07385, share: 1/3}
      - {channel: Luminosity,    name: SurroundRed,   cone: Red,   size: 0.29540, share: -1/3}
      - {channel: Luminosity,    name: SurroundGreen, cone: Green, size: 0.29540, share: -1/3}
      - {channel: Luminosity,    name: SurroundBlue,  cone: Blue,  size: 0.29540, share: -1/3}
    name: Afferent$name
    from: ${cone}Retina
    to: $channel LGNOn
    delay: 0.05
    radius: 0.375
    strength: ($share) * lgn_strength
    shared: true
    weights: {type: gaussian, size: $size, normalise: l1}

  - for: *wiring
    name: Afferent$name
    from: ${cone}Retina
    to: $channel LGNOff
    delay: 0.05
    radius: 0.375
    strength: -($share) * lgn_strength
    shared: true
    weights: {type: gaussian, size: $size, normalise: l1}

  - for:
      - {channel: Red-Green,     lgn: LGNOn,  strength: 1.0}
      - {channel: Red-Green,     lgn: LGNOff, strength: 1.0}
      - {channel: Green-Red,     lgn: LGNOn,  strength: 1.0}
      - {channel: Green-Red,     lgn: LGNOff, strength: 1.0}
      - {channel: Blue-RedGreen, lgn: LGNOn,  strength: blue_strength}
      - {channel: Blue-RedGreen, lgn: LGNOff, strength: 1.0}
      - {channel: Luminosity,    lgn: LGNOn,  strength: 1.0}
      - {channel: Luminosity,    lgn: LGNOff, strength: 1.0}
    name: $channel ${lgn}Afferent
    from: $channel $lgn
    to: V1
    delay: 0.05
    radius: 0.27083
    strength: $strength
    weights: {type: cloud, size: 2 * 0.27083}
    learning: {type: hebbian, rate: aff_lr / 8}
    normalise: {type: l1, group: afferent}
