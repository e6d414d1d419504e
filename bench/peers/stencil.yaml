# No two instances have the same code, so ksweep gains nothing here from finding equal ones.
name: stencil
source: stencil.cu
entry: stencil
reference:
  entry: stencil_reference
  source: reference.cu
  launch: {grid: [size // 256, size], block: [256]}
parameters:
  block_size_x: [32, 64]
  block_size_y: [2, 4, 8]
  tile_x: [1, 2]
  tile_y: [1, 2, 4]
  staged: [0, 1]
  padded: [0, 1]
constraints: [staged or not padded]
arguments:
  - {name: out, type: fp32, shape: [size, size], role: out}
  - {name: image, type: fp32, shape: [size + 14, size + 14]}
  - {name: filter, type: fp32, shape: [15, 15]}
  - {name: size, type: i32, value: size}
launch:
  grid: [size // (block_size_x * tile_x), size // (block_size_y * tile_y)]
  block: [block_size_x, block_size_y]
flops: 2 * 225 * size * size
bytes: 8 * size * size
shapes:
  - {size: 4096}
