name: ladder
source: ladder.c
entry: scale
reference: scale_reference
cache: warm
parameters:
  step: {min: 0, max: 3}
  ballast: [1]
  deadly: [-1]
arguments:
  - {name: y, type: fp32, shape: [n], role: out}
  - {name: x, type: fp32, shape: [n], role: in}
  - {name: n, type: i32, value: n}
