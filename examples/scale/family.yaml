# y = 2x on the CPU or a GPU: the smallest family, to copy from.
name: scale
entry: scale
reference: scale_reference
parameters:
  unroll: [1, 2, 4, 8]
  chunk: {min: 64, max: 256, step: 64}
constraints: [chunk % (32 * unroll) == 0]
arguments:
  - {name: y, type: fp32, shape: [n], role: out}
  - {name: x, type: fp32, shape: [n], role: in}
  - {name: n, type: i32, value: n}
flops: n
bytes: 8 * n

cpu:
  source: scale.c
gpu:
  source: scale.cu
  launch: {grid: ["cdiv(n, chunk)"], block: [chunk // unroll]}

shapes:
  - {n: 1048576}
  - {n: 1000003}
