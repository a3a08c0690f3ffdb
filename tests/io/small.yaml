pinwheel: 1
name: small
doc: >
  Every kind of state in little room: settling, thresholds, a joint group, a trace, a shared
  kernel, a field that shrinks and matrices that stay in flight for several iterations. It is all
  noise and arithmetic, so its digest does not depend on the C library.

parameters:
  density: 6
  rate: 0.3
  strength: 1.0
  reach: 0.4

schedule:
  - {at: 15, reach: 0.2}

sheets:
  - name: Retina
    bounds: [-0.75, -0.5, 0.75, 0.5]
    density: 6
    input: {period: 1, phase: 0.05, pattern: {type: noise}}
  - {name: V1, radius: 0.5, density: density, settle: 8,
     transfer: [{type: homeostatic, threshold: 0.5, target: 0.1, smoothing: 0.9, rate: 0.05}]}
  - {name: Late, radius: 0.5, density: 4, settle: 0}

projections:
  - for: {side: [Left, Right]}
    name: $side
    from: Retina
    to: V1
    delay: 0.05
    radius: 0.2
    strength: strength
    weights: {type: noise}
    learning: {type: hebbian, rate: rate}
    normalise: {type: l1, group: afferent}
  - name: Lateral
    from: V1
    to: V1
    delay: 0.05
    radius: reach
    strength: -0.5
    weights: {type: noise}
    learning: {type: hebbian, rate: rate}
    normalise: l1
  - name: Slow
    from: Retina
    to: Late
    delay: 2.3
    radius: 0.2
    weights: {type: noise}
    learning: {type: trace, rate: 0.1, trace_strength: 0.5}
  - name: Blur
    from: Retina
    to: Late
    delay: 2.3
    radius: 0.2
    shared: true
    weights: {type: constant, scale: 0.1}
