pinwheel: 1
name: plugin
doc: The pattern, response, transfer function and learning rule of plugin.c.

parameters:
  wander: {default: 0.5, min: 0, doc: How far from the middle the cone may be}

sheets:
  - name: Retina
    radius: 1
    density: 10
    input:
      period: 1
      phase: 0.05
      pattern:
        type: cone
        size: 0.8
        x: wander * uniform(-1, 1)
        y: wander * uniform(-1, 1)

  - name: V1
    radius: 0.5
    density: 10
    settle: 0
    transfer: [{type: squash, gain: 2}]

projections:
  - name: Afferent
    from: Retina
    to: V1
    delay: 0.05
    radius: 0.2
    shape: square
    strength: 1
    response: strongest
    weights: {type: noise}
    learning: {type: leaky, rate: 0.1, leak: 0.02}
