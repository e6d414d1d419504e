name: scale
source: scale.hip
entry: scale
reference: scale_reference
runtime_parameters:
  passes: [1, 2, 3]
  shift: [0]
  threads: [256]
  lds: [0]
arguments:
  - {name: y, type: fp32, shape: [n], role: out}
  - {name: x, type: fp32, shape: [n], role: in}
  - {name: n, type: i32, value: n}
  - {name: passes, type: i32, value: passes}
  - {name: shift, type: i64, value: shift}
launch: {grid: [1], block: [threads], shared: lds}
flops: n
bytes: 8 * n
