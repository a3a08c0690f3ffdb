pinwheel: 1
name: lissom_or
extends: parts/lissom_v1.yaml
doc: >
  A reduced LISSOM orientation map, fed straight from the retina and trained for 10,000 iterations
  (Miikkulainen, Bednar, Choe and Sirosh 2005, Computational Maps in the Visual Cortex, fig. 6.4).

parameters:
  lower_bound: 0.1
  upper_bound: 0.65

sheets:
  - name: Retina
    radius: 0.75
    density: retina_density
    input:
      period: 1
      phase: 0.05
      pattern:
        type: composite
        operator: max
        of:
          - type: gaussian
            count: num_inputs
            min_separation: 2.2 * 0.27083
            size: 0.088388
            aspect: 4.66667
            x: uniform(-0.75, 0.75)
            y: uniform(-0.75, 0.75)
            orientation: uniform(-pi, pi)

projections:
  - name: Afferent
    from: Retina
    to: V1
    delay: 0.10
    radius: 0.27083
    strength: 1.0
    weights: {type: cloud, size: 2 * 0.27083}
    learning: {type: hebbian, rate: aff_lr}
    normalise: l1
