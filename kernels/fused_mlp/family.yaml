name: fused_mlp
description: Gated MLP y = (activation(x gate^T) * (x up^T)) down^T, with sums in fp32
extends: ../common/hopper_gemm.yaml

options:
  dtype: [bf16, fp16, fp32]
  activation: [silu, gelu_tanh]
  overlap: [true, false]  # whether a call may start during the kernel before it
dims: [batch, dim, hidden]

flops: 6 * batch * dim * hidden
bytes: (2 * batch * dim + 3 * hidden * dim) * e
# With these fills y has an rms near 0.6. Each element of h may be off by a rounding and by the
# error of its sums. In y those errors average out, though less so where there are few.
tolerance:
  rtol: 2 * ulp
  atol: 0.6 * (1.25 * ulp + summing) * (1 + 24 / sqrt(hidden))

let:
  e: sizeof(dtype)
  ulp: "lookup([('bf16', 2 ** -7), ('fp16', 2 ** -10)], dtype, 2 ** -19)"
  summing: (16 + 8 * sqrt(dim + hidden) + ((dim + hidden) / 8 if e == 2 else 0)) / 2 ** 23
  # A list or tuple of two has an item for each product: gate and up, then down.
  products: (0, 1)
  columns: (2 * hidden, dim)
  depths: (dim, hidden)
macros:
  dtype_is_bf16: dtype == 'bf16'
  dtype_is_fp16: dtype == 'fp16'
  is_gelu: activation == 'gelu_tanh'
  # For gemm's headers.
  in_type: dtype
  out_type: dtype
  a_is_k_major: 1
  b_is_k_major: 1

gpu:
  source: fused_mlp.cu
  entry: fused_mlp
  reference:
    entry: fused_mlp_reference
    source: reference.cu
    launch:
      grid: ["min(cdiv(batch, 64) * cdiv(hidden, 64), 65536)"]
      block: [256]
      then:
        - {entry: fused_mlp_reference_down, grid: ["min(cdiv(batch, 64) * cdiv(dim, 64), 65536)"],
           block: [256]}
  runtime_parameters:
    up_split: [1, 2, 4]
    down_split: [1, 2, 4, 8]
  macros:
    warp_m: min(block_m, 64 if e == 2 and block_m * block_n > 8192 else 32)
    warp_n: min(block_n // 2, 64 if e == 2 and block_m * block_n > 8192 else 32)
  let:
    splits: (up_split, down_split)
    tiles: '[cdiv(batch, block_m) * cdiv(columns[i], widths[i]) for i in products]'
    portable_threads: (block_m // warp_m) * (block_n // warp_n) * wave_size
    portable_bytes: max(stages * (block_m + block_n) * block_k, block_m * block_n) * e
    split_tiles: '[tiles[i] if splits[i] > 1 and not wgmma else 0 for i in products]'
    partial_sums: max([split_tiles[i] * splits[i] for i in products]) * block_m * block_n
    any_height: len(values(block_m)) < 4  # a campaign has chosen its own
  constraints:
    - partial_sums <= 2 ** 28
  shortlist:
    # Splits only to fill the device.
    - up_split == min(values(up_split)) or tiles[0] * up_split <= (2 if wgmma else 4) * units
    - down_split == min(values(down_split)) or tiles[1] * down_split <= (2 if wgmma else 4) * units
    # Tiles that are not mostly padding, and low ones only where they are few.
    - any_height or block_m == 16 or batch > block_m // 2
    - any_height or block_m >= 64 or batch <= 16 * block_m
  arguments:
    # The gate's sums have a variance of 1, which is where activations differ.
    - &y {name: y, type: dtype, shape: [batch, dim], role: out}
    - &x {name: x, type: dtype, shape: [batch, dim]}
    - &gate {name: gate, type: dtype, shape: [hidden, dim],
             fill: &narrow {min: -3 / sqrt(dim), max: 3 / sqrt(dim)}}
    - &up {name: up, type: dtype, shape: [hidden, dim], fill: *narrow}
    - &down {name: down, type: dtype, shape: [dim, hidden],
             fill: {min: -sqrt(3 / hidden), max: sqrt(3 / hidden)}}
    - &batch {name: batch, type: i32, value: batch}
    - &dim {name: dim, type: i32, value: dim}
    - &hidden {name: hidden, type: i32, value: hidden}
    - &up_splits {name: up_splits, type: i32, value: up_split}
    - &down_splits {name: down_splits, type: i32, value: down_split}
    - &h {name: h, type: dtype, shape: [batch, hidden], role: scratch}
    - &partials {name: partials, type: fp32, shape: [partial_sums], role: scratch}
    - &arrivals {name: arrivals, type: i32, shape: [max(split_tiles)], role: scratch, fill: zeros}
  launch:
    grid: ['blocks[0]']
    block: ['threads[0]']
    shared: shared_bytes[0]
    cluster: ['clusters[0]']
    overlap: overlap
    then:
      - entry: fused_mlp_down
        grid: ['blocks[1]']
        block: ['threads[1]']
        shared: shared_bytes[1]
        cluster: ['clusters[1]']
        overlap: true

cuda:
  parameters:
    wgmma: [1, 0]
    block_m: [16, 32, 64, 128]
    block_n: [64, 128, 192, 224, 256]  # half is the gate's, and half the up weight's
    down_n: [32, 64, 128, 192, 256]
    block_k: [16, 32, 64, 128]
    cluster_m: [1, 2]
  let:
    has_wgmma: arch == 'sm_90a' and e == 2
    suits_tma: fits_tma and dim % 8 == 0 and hidden % 8 == 0
    widths: (block_n, down_n)
    # Each tile has the schedule that was fastest for it on an H100: the largest persist, and at
    # 192 columns two teams take turns, so that one's activation hides behind the other's product.
    persists: '[wgmma and block_m == 128 and widths[i] > 128 for i in products]'
    teams: (2 if persists[0] and block_n == 192 else 1, 1)
    # For common/hopper_gemm.yaml.
    peers: cluster_m
    longest: max(batch, dim, hidden)
    group_heights: '[128 if heights[i] > 192 or teams[i] == 2 else 64 for i in products]'
    ring_stage_bytes: '[(block_m + widths[i]) * block_k * e for i in products]'
    rings: '[min(whole_rings[i], 12) for i in products]'
    cluster_tiles: >-
      [cdiv(batch, block_m * cluster_m) * cdiv(columns[i], widths[i]) for i in products]

    plans: >-
      [join([str(n) for n in (widths[i], group_heights[i], rings[i], teams[i], buffers[i],
                              hopper_bytes[i])], ',') for i in products]
    threads: hopper_threads if wgmma else (portable_threads, portable_threads)
    shared_bytes: hopper_bytes if wgmma else (portable_bytes, portable_bytes)
    store_cols: (gcd(block_n // 2, 64), gcd(down_n, 64))
  macros:
    stages: 3
    up_plan: plans[0]
    down_plan: plans[1]
  constraints:
    # What wgmma needs.
    - not wgmma or (has_wgmma and block_k >= 64 and min(rings) >= 2)
    - not wgmma or suits_tma
    - not wgmma or not [i for i in products if splits[i] > (1 if persists[i] else 8 // cluster_m)]
    - not wgmma or not [i for i in products if splits[i] > cdiv(depths[i], block_k)]
    # Its tiles that are worth compiling.
    - not wgmma or block_k == (128 if is_turned else 64)
    - not wgmma or not is_turned or (cluster_m == 1 and down_n <= 128)
    - not wgmma or is_turned or (block_n >= 128 and 64 <= down_n <= 2 * block_m)
    # The portable kernels have one tile for both products.
    - wgmma or (cluster_m == 1 and down_n == block_n and block_n in (64, 128))
    - wgmma or (block_k * e in (64, 128) and portable_threads <= 256)
  shortlist:
    - cluster_m == min(values(cluster_m)) or batch > block_m
    - any_height or not wgmma or block_m >= 128 or batch <= 8 * block_m
    - wgmma or 1 not in values(wgmma) or not has_wgmma or not suits_tma
  arguments:
    - *y
    - *x
    - *gate
    - *up
    - *down
    - *batch
    - *dim
    - *hidden
    - *up_splits
    - *down_splits
    - *h
    - *partials
    - *arrivals
    - name: x_map
      tensor_map: &loads {of: x, shape: [1, batch, dim], box: [1, block_m, 64], swizzle: 128,
                          l2_promotion: 128, when: wgmma}
    - name: gate_map
      tensor_map: &gate_map
        {<<: *loads, of: gate, shape: [1, hidden, dim], box: [1, block_n // 2 // cluster_m, 64]}
    - {name: up_map, tensor_map: {<<: *gate_map, of: up}}
    - name: h_out_map
      tensor_map: {of: h, shape: [1, batch, hidden], box: [1, 16, 'store_cols[0]'],
                   swizzle: '2 * store_cols[0]', when: 'persists[0]'}
    - {name: h_map, tensor_map: {<<: *loads, of: h, shape: [1, batch, hidden]}}
    - name: down_map
      tensor_map: {<<: *loads, of: down, shape: [1, dim, hidden], box: [1, down_n // cluster_m, 64]}
    - name: y_map
      tensor_map: {of: y, shape: [1, batch, dim], box: [1, 16, 'store_cols[1]'],
                   swizzle: '2 * store_cols[1]', when: 'persists[1]'}

hip:
  parameters:
    block_m: [16, 32, 64, 128]
    block_n: [32, 64, 128, 256]  # in the first product, half is the gate's and half the up weight's
    block_k: [32, 64, 128]
    stages: [1, 2]
  let:
    wgmma: false
    widths: (block_n, block_n)
    blocks: '[tiles[i] * splits[i] for i in products]'
    threads: (portable_threads, portable_threads)
    shared_bytes: (portable_bytes, portable_bytes)
    clusters: (1, 1)
  constraints:
    - 128 <= block_k * e <= 256 and portable_bytes <= max_shared_bytes
    # What fits in registers.
    - portable_threads <= 512 and (block_m + block_n) * block_k * e <= 256 * portable_threads
    - block_m <= 2 * block_n

cpu:
  source: fused_mlp.c
  entry: fused_mlp
  reference: {entry: fused_mlp_reference, source: reference.c}
  flags: [-ffp-contract=fast]
  parameters:
    tile_rows: [4, 6]
    tile_vectors: [1, 2, 4]
    panel_k: [128, 256]
  let:
    vector_registers: 32 if vector_bytes == 64 or arch == 'aarch64' else 16
    packed_n: 2 * min(align(max(dim, hidden), tile_vectors * vector_lanes), panel_n)
  macros:
    vector_lanes: vector_bytes // 4
    panel_m: 96
    panel_n: 384
    fp8_exponent_bits: 0
  constraints:
    - panel_m % tile_rows == 0 and panel_n % (tile_vectors * vector_lanes) == 0
    # The sums, a row of weights and one element of x stay in registers.
    - (tile_rows + 1) * tile_vectors + 1 <= vector_registers
  arguments:
    - *y
    - *x
    - *gate
    - *up
    - *down
    - {name: batch, type: i64, value: batch}
    - {name: dim, type: i64, value: dim}
    - {name: hidden, type: i64, value: hidden}
    - *h
    - {name: packed_a, type: fp32, shape: [panel_m, panel_k], role: scratch}
    - {name: packed_b, type: fp32, shape: [packed_n, panel_k], role: scratch}
    - {name: partials, type: fp32, shape: ["align(batch, tile_rows)", packed_n], role: scratch}
