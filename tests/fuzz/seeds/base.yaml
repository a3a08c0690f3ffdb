pinwheel: 1
parameters:
  n: {default: 2, min: 1, max: 9}
  r: 0.3
  kind: {default: a, choices: [a, b]}
  sides: [L, R]
  label: {default: V, type: text}
schedule:
  - {at: 2, r: r / 2, kind: b}
draws:
  - {name: d, count: n, min_separation: 0.1, values: {x: "uniform(-1, 1)", y: "normal(d.x, 1)"}}
  - {name: e, period: 3, seed: 4, values: {a: "choice(1, 2)"}}
sheets:
  - for: {s: sides}
    name: $s
    bounds: [-1, -0.5, 1, 0.5]
    density: 4
    input:
      pattern:
        type: select
        index: kind == b
        of:
          - {type: gaussian, each: d, size: 0.2, x: d.x, orientation: e.a + copy}
          - {type: line, hold: 4, sweep: age, thickness: 0.1, when: t > 1 or n}
  - name: $label
    radius: 0.5
    density: 2^n
    transfer: [rectify, {type: add_pattern, pattern: noise}]
    mask: &disk {type: disk, size: 1}
projections:
  - {name: A, from: L, to: V, radius: r, weights: *disk, modulation: {by: B}, normalise: l2}
  - {name: B, from: R, to: V, one_to_one: yes, combine: none, mapping: {x: -x}}
