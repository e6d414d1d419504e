name: launches
description: Two kernels that use every feature of a launch, and ways to get overlap wrong.
source: launches.cu
entry: twice
reference: {entry: reference, launch: {grid: 64, block: 256}}
parameters:
  fault: [0, 1, 2, 3, 4]
runtime_parameters:
  tma: [false, true]
  blocks: [1, 2, 16]
  early: [false, true]
  split: [false, true]
let:
  tiles: align(cdiv(n, 32), blocks)
constraints:
  - fault == 0 or (split and blocks == 1)
  - backend == 'cuda' or (fault == 0 and not tma and blocks == 1)
arguments:
  - {name: y, type: fp32, shape: [m, n], role: out}
  - {name: x, type: fp32, shape: [m, n]}
  - {name: half_way, type: fp32, shape: [m * split, n], role: scratch}
  - {name: x_map, tensor_map: {of: x, box: [8, 32], swizzle: 128, l2_promotion: 128, when: tma}}
  - {name: half_way_map, tensor_map: {of: half_way, box: [8, 32], swizzle: 128, when: tma and split}}
  - {name: m, type: i32, value: m}
  - {name: n, type: i32, value: n}
  - {name: tma, type: i32, value: int(tma)}
  - {name: split, type: i32, value: int(split)}
  - {name: blocks, type: i32, value: blocks}
launch:
  grid: [tiles, cdiv(m, 8)]
  block: [32, 8]
  cluster: [blocks]
  overlap: early
  then:
    - {entry: add_one, grid: [tiles, cdiv(m, 8)], block: [32, 8], overlap: early, when: split}
bytes: 8 * m * n
shapes:
  - {m: 203, n: 1000}
  - {m: 17, n: 333}
