# The space of a tiled GEMM, for invent-store.
name: tiles
source: tiles.cu
entry: tiles
reference: tiles_reference
options: {dtype: [bf16, fp16]}
parameters:
  block_m: [32, 64, 128, 256]
  block_n: [32, 64, 128, 256]
  block_k: [32, 64, 128]
  stages: [2, 3, 4, 5, 6]
  pipeline: [plain, ping_pong, persistent]
  swizzle: [1, 2, 4, 8]
runtime_parameters:
  split_k: [1, 2]
arguments:
  - {name: c, type: bf16, shape: [m, n], role: out}
  - {name: a, type: bf16, shape: [m, k], role: in}
  - {name: b, type: bf16, shape: [n, k], role: in}
launch: {grid: ["cdiv(m, block_m)", "cdiv(n, block_n)", split_k], block: [128]}
flops: 2 * m * n * k
bytes: 2 * (m * k + n * k + m * n)
baselines:
  - name: vendor
    instance: {block_m: 128, block_n: 128, block_k: 64, stages: 3, pipeline: plain, swizzle: 1, split_k: 1}
