name: faults
entry: scale
reference: scale_reference
parameters:
  fault: {min: 0, max: 14}
arguments:
  - {name: y, type: fp32, shape: [n], role: out}
  - {name: x, type: fp32, shape: [n], role: in}
  - {name: n, type: i32, value: n}
flops: n
bytes: 8 * n
cpu: {source: faults.c}
gpu:
  source: faults.cu
  launch: {grid: [128], block: [256]}
shapes:
  - {n: 300007}
