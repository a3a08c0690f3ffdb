pinwheel: 1
name: gcal_dy
extends: gcal_od.yaml
doc: >
  Orientation and disparity maps from two equally bright eyes that see one scene shifted sideways.
  An uncalibrated extension of GCAL (Stevens, Law, Antolik and Bednar 2013, J. Neurosci. 33:15747).
  Gain control across the eyes biases measured disparity by half a cycle; lissom_dy has none.

parameters:
  max_disparity: 4
  dim_fraction: 0
