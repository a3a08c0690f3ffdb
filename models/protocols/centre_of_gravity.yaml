pinwheel: 1
name: centre_of_gravity
doc: Where each unit's fields lie on their source sheets, read off the weights with no stimulus.

stages:
  - name: weights
    centre_of_gravity: true
