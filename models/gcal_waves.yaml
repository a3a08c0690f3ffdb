pinwheel: 1
name: gcal_waves
extends: gcal_images.yaml
doc: >
  GCAL forms a map from retinal waves before the eyes open, and refines it on images afterwards
  (Stevens, Law, Antolik and Bednar 2013, J. Neurosci. 33:15747). A wave is a large noisy disk.

parameters:
  retinal_waves: {default: 6000, min: 0, doc: Iterations before the eyes open}
  percent_noise: {default: 50, min: 0, doc: The noise's strength against the disk's}
  wave_frames: {default: 1, min: 1, doc: Iterations that one wave lasts; the paper has 1}
  wave_speed: {default: 0.1, doc: How far a lasting wave travels in an iteration}
  eyes_open: false

schedule:
  - {at: retinal_waves, eyes_open: true}

draws:
  - name: wave
    period: wave_frames
    values:
      x: uniform(-2.125, 2.125)
      y: uniform(-2.125, 2.125)
      heading: uniform(-pi, pi)

sheets:
  - name: Retina
    input:
      period: 1
      phase: 0.05
      pattern:
        type: select
        index: eyes_open
        scale: contrast / 100
        of:
          - type: composite
            operator: add
            scale: 100 / (100 + percent_noise)
            of:
              - type: disk
                size: 2.0
                smoothing: 0.1
                x: wave.x
                y: wave.y
                orientation: wave.heading
                sweep: wave_speed * floor(wave.age)
              - {type: noise, scale: percent_noise / 100}
          - type: image
            file: $images
            size: image_size
            x: uniform(-0.75, 0.75)
            y: uniform(-0.75, 0.75)
            orientation: rotate * uniform(-pi, pi)
