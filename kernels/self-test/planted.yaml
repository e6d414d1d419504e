name: planted
description: A plain pass over memory, and three copies of it that go wrong on purpose
entry: doubled
reference: doubled_reference
parameters:
  expected: [ok, wrong, crash, timeout]
let:
  count: n if backend == 'cpu' else 128 * n
arguments:
  - {name: y, type: fp32, shape: [count], role: out}
  - {name: x, type: fp32, shape: [count]}
  - {name: count, type: i32, value: count}
bytes: 8 * count
cpu: {source: planted.c}
gpu:
  source: planted.cu
  launch: {grid: [count // 1024], block: [256]}
shapes:
  - {n: 262144}
