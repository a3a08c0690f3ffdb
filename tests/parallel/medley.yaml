pinwheel: 1
name: medley
doc: What the published models leave out, all at once.

parameters: {reach: 0.3, late_rate: 0, lesion: 0}
schedule:
  - {at: 2.33, reach: 0.15}
  - {at: 3, late_rate: 0.5, lesion: 1}

sheets:
  - name: In
    bounds: [-0.7, -0.5, 0.7, 0.5]
    density: 14
    input:
      pattern: {type: gaussian, size: 0.3, x: "uniform(-0.5, 0.5)", normalise: l1, scale: 30}
    transfer: [{type: noise, amplitude: 0.05}]
  - name: A
    radius: 0.5
    density: 18
    settle: 4
    mask: {type: disk, size: 0.3, scale: -lesion, offset: 1}
    transfer: [{type: homeostatic, threshold: 0.2, period: 2}, {type: naka_rushton, c50: 0.3}]
  - name: B
    radius: 0.5
    density: 3
    settle: 0
    transfer:
      - {type: add_pattern, pattern: {type: noise, scale: 0.01}}
      - {type: winner, radius: 0.3}
      - {type: sigmoid, gain: 4, bias: -2}

projections:
  - for: {k: [1, 2, 3]}
    name: Joint$k
    from: In
    to: A
    radius: 0.2
    strength: 1.5
    weights: {type: cloud, size: 0.$k}
    learning: {type: hebbian, rate: $k}
    normalise: {type: l1, group: joint}
  - name: Restless                  # changes the weights of silent units too
    from: In
    to: A
    radius: 0.4
    periodic: true
    strength: 0.05
    weights: {type: noise}
    learning: {type: covariance, rate: 0.3, unit_threshold: 0.1, input_threshold: 0.1}
    normalise: l2
  - name: Inhibition
    from: A
    to: A
    radius: reach
    strength: -0.5 - t / 20
    weights: {type: gaussian, size: 0.3}
    learning: {type: hebbian, rate: late_rate}
    normalise: l1
  - name: Map
    from: A
    to: B
    delay: 1.7
    radius: 0.3
    mapping: {x: -y, y: x}
    response: euclidean
    strength: 1
    weights: {type: noise}
    learning: {type: kohonen, rate: 0.2}
  - name: Gate
    from: In
    to: B
    one_to_one: true
    strength: 1
    weights: {type: constant}
    combine: {type: multiply, constant: 1}
