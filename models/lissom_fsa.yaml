pinwheel: 1
name: lissom_fsa
extends: parts/lissom_schedule.yaml
doc: >
  A face-selective area learns from internally generated three-dot patterns in 6,667 iterations
  (after Miikkulainen, Bednar, Choe and Sirosh 2005, Computational Maps in the Visual Cortex,
  fig. 10.12; Topographica matches only some of the book's parameters).

parameters:
  cortex_density: {default: 24, min: 1, doc: FSA units per unit length}
  retina_density: 48
  lgn_density: 24
  num_inputs: 3
  aff_lr_scale: 100
  aff_lr: 10
  exc_radius: 0.166666666667
  exc_lr: 3.1856

sheets:
  - name: Retina
    radius: 1.77
    density: retina_density
    input:
      period: 1
      phase: 0.05
      pattern:
        type: composite
        operator: max
        of:
          - type: composite         # a face: two eyes and a mouth, upright within 5 degrees
            count: num_inputs
            min_separation: 1.722972972972973
            operator: max
            size: 1.7
            x: uniform(-85/48, 85/48)
            y: uniform(-85/48, 85/48)
            orientation: uniform(17/36 * pi, 19/36 * pi)
            of:
              - for:
                  - {x: 1/24, y: 2.5/24}
                  - {x: 1/24, y: -2.5/24}
                  - {x: -5/24, y: 0}
                type: gaussian
                x: $x
                y: $y
                size: 2 * 1.21 / 24 / 1.7
                scale: 0.5
                offset: 0.5059

  - for: {lgn: [LGNOn, LGNOff]}
    name: $lgn
    radius: 1.542
    density: lgn_density
    settle: 0
    transfer: [{type: piecewise_linear, lower: 0, upper: 1}]

  - name: FSA
    radius: 0.5
    density: cortex_density
    settle: tsettle
    transfer: [{type: piecewise_linear, lower: 0.1 + lower_rise, upper: 0.65 + upper_rise}]

projections:
  - for:
      - {lgn: LGNOn, plus: 0.11079, minus: 0.17725}
      - {lgn: LGNOff, plus: 0.17725, minus: 0.11079}
    name: RetinaTo$lgn
    from: Retina
    to: $lgn
    delay: 0.05
    radius: 0.235
    strength: 10.2
    shared: true
    weights:
      type: composite
      operator: subtract
      scale: 2.33
      of:
        - {type: gaussian, size: $plus, normalise: l1}
        - {type: gaussian, size: $minus, normalise: l1}

  - for: {lgn: [LGNOn, LGNOff]}
    name: ${lgn}Afferent
    from: $lgn
    to: FSA
    delay: 0.05
    radius: 1.0625
    strength: 1.07
    weights: {type: gaussian, size: 0.4167}
    learning: {type: hebbian, rate: aff_lr / 2}
    normalise: {type: l1, group: afferent}

  - name: LateralExcitatory
    from: FSA
    to: FSA
    delay: 0.05
    radius: exc_radius
    strength: 0.9
    weights: {type: gaussian, size: 0.4167}
    learning: {type: hebbian, rate: exc_lr + exc_lr_each * n_units}
    normalise: l1

  - name: LateralInhibitory
    from: FSA
    to: FSA
    delay: 0.05
    radius: 0.416666666667
    strength: -0.9
    weights: {type: gaussian, size: 0.4167}
    learning: {type: hebbian, rate: 2.3627}
    normalise: l1
