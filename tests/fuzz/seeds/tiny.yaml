pinwheel: 1
parameters: {a: "1 + 2 * -3 ^ (4 / 5) <= max(6, .7, 8e-1) && not(True)"}
sheets: [{name: S, radius: 1, density: 1, input: {pattern: {type: constant, scale: a + t}}}]
