# y = x by way of a chain of multiply-adds: bound by memory with few passes, and by arithmetic with many.
name: chain
source: chain.cu
entry: chain
reference: chain_reference
parameters:
  threads: [128, 256, 512]
arguments:
  - {name: y, type: fp32, shape: [n], role: out}
  - {name: x, type: fp32, shape: [n], role: in}
  - {name: n, type: i32, value: n}
  - {name: passes, type: i32, value: passes}
  - {name: one, type: fp32, value: 1}
launch: {grid: ["cdiv(n, threads)"], block: [threads]}
shapes:
  - {n: [1000, 30000, 300000, 1000000, 4000000, 16000000], passes: [0, 1, 4]}
  - {n: [500000, 1000000, 2000000, 4000000], passes: 40}
