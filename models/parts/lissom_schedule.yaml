pinwheel: 1
name: lissom_schedule
doc: >
  Not a model, but a part that the LISSOM models extend: the changes made during training
  (Miikkulainen, Bednar, Choe and Sirosh 2005, Computational Maps in the Visual Cortex).

parameters:
  num_inputs: {default: 2, min: 1, doc: Patterns shown at once; more of them shorten the schedule}
  aff_lr_scale: {default: 1, min: 0, doc: Multiplies the afferent rates that the schedule sets}
  # Starting values of what the schedule changes.
  exc_radius: 0.10417
  lower_rise: 0
  upper_rise: 0
  aff_lr: {default: 0.9590, doc: Shared among the afferent projections}
  exc_lr: {default: 2.55528, doc: Shared among a field's connections}
  exc_lr_each: {default: 0, doc: Per connection}
  tsettle: 9

schedule:
  - {at:   200 / num_inputs, exc_radius: 0.06250, lower_rise: 0.01, upper_rise: 0.01}
  - {at:   500 / num_inputs, exc_radius: 0.04375, lower_rise: 0.02, upper_rise: 0.02}
  - {at:  1000 / num_inputs, exc_radius: 0.03500, lower_rise: 0.05, upper_rise: 0.03}
  - {at:  2000 / num_inputs, exc_radius: 0.02800, lower_rise: 0.08, upper_rise: 0.05}
  - {at:  3000 / num_inputs, exc_radius: 0.02240, lower_rise: 0.10, upper_rise: 0.08}
  - {at:  4000 / num_inputs, exc_radius: 0.01344, lower_rise: 0.10, upper_rise: 0.11}
  - {at:  5000 / num_inputs, exc_radius: 0.00806, lower_rise: 0.11, upper_rise: 0.14}
  - {at:  6500 / num_inputs, exc_radius: 0.00484, lower_rise: 0.12, upper_rise: 0.17}
  - {at:  8000 / num_inputs, exc_radius: 0.00290, lower_rise: 0.13, upper_rise: 0.20}
  - {at: 20000 / num_inputs, exc_radius: 0.00174, lower_rise: 0.14, upper_rise: 0.23}

  - {at:   200 / num_inputs, exc_lr_each: 0.12168, exc_lr: 0}
  - {at:   500 / num_inputs, exc_lr_each: 0.06084}

  - {at:   500 / num_inputs, aff_lr: 0.6850 * aff_lr_scale}
  - {at:  2000 / num_inputs, aff_lr: 0.5480 * aff_lr_scale}
  - {at:  4000 / num_inputs, aff_lr: 0.4110 * aff_lr_scale}
  - {at: 20000 / num_inputs, aff_lr: 0.2055 * aff_lr_scale}

  - {at:  2000 / num_inputs, tsettle: 10}
  - {at:  5000 / num_inputs, tsettle: 11}
  - {at:  6500 / num_inputs, tsettle: 12}
  - {at:  8000 / num_inputs, tsettle: 13}
