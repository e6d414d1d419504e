name: gemm
description: Matrix product C[m, n] = A[m, k] B[k, n], with sums in fp32

options:
  dtype: [bf16, fp16, fp32]
  layout: [rcr, rrr, ccr, crr]  # A, B and C: row-major or column-major
dims: [m, n, k]

flops: 2 * m * n * k
bytes: (m * k + k * n + m * n) * sizeof(dtype)
sum_length: k

# An operand is k-major when its elements along k are neighbours in memory.
let:
  a_k_major: layout in ('rcr', 'rrr')
  b_k_major: layout in ('rcr', 'ccr')
macros:
  dtype_is_bf16: 1 if dtype == 'bf16' else 0
  dtype_is_fp16: 1 if dtype == 'fp16' else 0
  a_is_k_major: 1 if a_k_major else 0
  b_is_k_major: 1 if b_k_major else 0

gpu:
  source: gemm.cu
  entry: gemm
  reference:
    entry: gemm_reference
    source: reference.cu
    launch:
      grid: ["min(cdiv(m, 16) * cdiv(n, 16), 65536)", 1, 1]
      block: [16, 16, 1]
      shared: 0
  parameters:
    block_m: [16, 32, 64, 128, 256]
    block_n: [32, 64, 128, 256]
    block_k: [16, 32, 64, 128]
    warp_m: [16, 32, 64]
    warp_n: [16, 32, 64]
  runtime_parameters:
    split_k: [1, 2, 4]
  let:
    warps: (block_m // warp_m) * (block_n // warp_n)
    stage_bytes: (block_m + block_n) * block_k * sizeof(dtype)
    shared_bytes: max(stages * stage_bytes, block_m * block_n * sizeof(dtype))
    # A lopsided warp tile loads more fragments for the same work.
    lopsided: warp_m > warp_n * 2 or warp_n > warp_m * 2
    tiles: cdiv(m, block_m) * cdiv(n, block_n)
    partial_sums: tiles * split_k * block_m * block_n if split_k > 1 else 1
  constraints:
    # What the kernel needs.
    - block_m % warp_m == 0 and block_n % warp_n == 0
    - block_k * sizeof(dtype) >= 64
    - shared_bytes <= max_shared_bytes
    # What fits in registers.
    - 2 <= warps <= 8
    - block_k * sizeof(dtype) <= 256
    - stage_bytes <= 256 * warps * wave_size
    # A shape with over 1 GiB of partial sums has tiles enough without splitting.
    - partial_sums <= 2 ** 28
  arguments:
    - {name: c, type: dtype, shape: [m, n], role: out}
    - {name: a, type: dtype, shape: ["m if a_k_major else k", "k if a_k_major else m"]}
    - {name: b, type: dtype, shape: ["n if b_k_major else k", "k if b_k_major else n"]}
    - {name: m, type: i32, value: m}
    - {name: n, type: i32, value: n}
    - {name: k, type: i32, value: k}
    - {name: splits, type: i32, value: split_k}
    - {name: partials, type: fp32, shape: [partial_sums], role: scratch}
    - {name: arrivals, type: i32, shape: [tiles], role: scratch, fill: zeros}
  launch:
    grid: [tiles * split_k, 1, 1]
    block: [warps * wave_size, 1, 1]
    shared: shared_bytes

cuda:
  parameters:
    warp_n: [16, 32, 64, 128, 256]
    stages: [2, 3, 4, 5]
    wgmma: [0, 1]
  constraints:
    # At most 128 sums in a thread's registers.
    - warp_m * warp_n <= 4096
    - wgmma or not lopsided
    # What wgmma needs: groups of four warps, one above another, and tiles of 128-byte panels.
    - not wgmma or (arch == 'sm_90a' and sizeof(dtype) == 2)
    - not wgmma or (block_m % (4 * warp_m) == 0 and warp_n >= 64 and block_k >= 64)
    # Each wgmma reads its rows of A again, so the widest reads the least.
    - not wgmma or warp_n == block_n
    # fp32 holds each fragment as two tf32 halves, and spills beyond these sizes.
    - dtype != 'fp32' or (warp_m * warp_n <= 1024 and block_k <= 32)

hip:
  parameters:
    stages: [1, 2]
  constraints:
    - not lopsided

cpu:
  source: gemm.c
  entry: gemm
  reference: {entry: gemm_reference, source: reference.c}
  flags: [-ffp-contract=fast]
  parameters:
    tile_rows: [2, 4, 6, 8]
    tile_vectors: [1, 2, 3, 4]
    panel_m: [96]
    panel_n: [768]
    panel_k: [64, 128, 256]
  let:
    vector_registers: 32 if vector_bytes == 64 or arch == 'aarch64' else 16
    tile_cols: tile_vectors * (vector_bytes // 4)
    packed_k: min(k, panel_k)
    packed_n: min(cdiv(n, tile_cols) * tile_cols, panel_n)
  macros:
    vector_lanes: vector_bytes // 4
  constraints:
    - panel_m % tile_rows == 0 and panel_n % tile_cols == 0
    # The sums, a row of B and one element of A stay in registers.
    - (tile_rows + 1) * tile_vectors + 1 <= vector_registers
  arguments:
    - {name: c, type: dtype, shape: [m, n], role: out}
    - {name: a, type: dtype, shape: ["m if a_k_major else k", "k if a_k_major else m"]}
    - {name: b, type: dtype, shape: ["n if b_k_major else k", "k if b_k_major else n"]}
    - {name: m, type: i64, value: m}
    - {name: n, type: i64, value: n}
    - {name: k, type: i64, value: k}
    - {name: packed_a, type: fp32, shape: [panel_m, packed_k], role: scratch}
    - {name: packed_b, type: fp32, shape: [packed_n, packed_k], role: scratch}
    - {name: partials, type: fp32, shape: ["cdiv(m, tile_rows) * tile_rows", packed_n], role: scratch}
