pinwheel: 1
extends: base
parameters: {n: 3, sides: [L, R, M], q: "if(n > 2, -1, wrap(pi, 2))"}
schedule: [{at: 1, q: 0}]
sheets:
  - {name: V, mask: null, settle: 2}
  - name: M
    input:
      pattern:
        type: composite
        operator: add
        size: 2
        of:
          - {type: gaussian, count: 3, size: 0.1, x: "uniform(-1, 1)", orientation: 1, name: g}
          - {type: cloud, size: 1, normalise: l1}
          - {type: gabor, size: 1, frequency: q}
projections:
  - {name: A, to: V, learning: {type: delta, rate: 1 / n_units, teacher: B}}
  - {<<: {name: C, from: M}, to: V, radius: 1, weights: noise, combine: {type: divide}}
