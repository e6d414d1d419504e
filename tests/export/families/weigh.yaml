# For the HIP stand-in, whose tests/hip/runtime/kernels.c has what runs.
name: weigh
source: weigh.hip
entry: weigh
reference: ksweep_reference
parameters: {threads: [32]}
arguments:
  - {name: y, type: fp32, shape: [n], role: inout}
  - {name: factor, type: fp32, shape: [1], symbol: factor, passed: false}
  - {name: x, type: fp32, shape: [n], role: scratch, fill: zeros}
  - {name: n, type: i32, value: n}
launch: {grid: ["cdiv(n, threads)"], block: [threads]}
shapes: [{n: 50}]
