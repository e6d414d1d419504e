# The shapes are timed with different numbers of calls to a sample.
name: accumulate
entry: accumulate
reference: accumulate_reference
parameters:
  twice: [0, 1]
  chunk: [64, 256]
arguments:
  - {name: y, type: fp32, shape: [n], role: inout}
  - {name: x, type: fp32, shape: [n], role: in}
  - {name: n, type: i32, value: n}
cpu: {source: accumulate.c}
gpu:
  source: accumulate.cu
  launch: {grid: ["cdiv(n, chunk)"], block: [chunk]}
shapes:
  - {n: [1, 1000, 2000003]}
