name: gemm
description: Matrix product C[m, n] = A[m, k] B[k, n], with sums in fp32
extends: ../common/hopper_gemm.yaml

options:
  dtype: [bf16, fp16, fp32, fp8_e4m3, fp8_e5m2, fp8_e4m3fnuz, fp8_e5m2fnuz]
  layout: [rcr, rrr, ccr, crr]  # A, B and C: row-major or column-major
  overlap: [true, false]        # whether a call may start during the kernel before it
dims: [m, n, k, batch]
shape_defaults: {batch: 1}
quiet_defaults: true

flops: 2 * batch * m * n * k
bytes: batch * ((m * k + k * n) * sizeof(dtype) + m * n * sizeof(out_type))
sum_length: k

# An operand is k-major when its elements along k are neighbours in memory.
let:
  a_k_major: layout in ('rcr', 'rrr')
  b_k_major: layout in ('rcr', 'ccr')
  is_fp8: sizeof(dtype) == 1
  is_fnuz: dtype in ('fp8_e4m3fnuz', 'fp8_e5m2fnuz')
macros:
  in_type: dtype
  out_type: "'bf16' if is_fp8 else dtype"
  a_is_k_major: 1 if a_k_major else 0
  b_is_k_major: 1 if b_k_major else 0

gpu:
  source: gemm.cu
  entry: gemm
  reference:
    entry: gemm_reference
    source: reference.cu
    launch:
      grid: ["min(batch * cdiv(m, 64) * cdiv(n, 64), 65536)", 1, 1]
      block: [256, 1, 1]
      shared: 0
  parameters:
    block_m: [16, 32, 64, 128, 256]
    block_n: [32, 64, 128, 256]
    block_k: [16, 32, 64, 128]
    warp_m: [16, 32, 64]
    warp_n: [16, 32, 64]
  runtime_parameters:
    split_k: [1, 2, 3, 4, 8, 16]
  let:
    warps: (block_m // warp_m) * (block_n // warp_n)
    stage_bytes: (block_m + block_n) * block_k * sizeof(dtype)
    shared_bytes: max(stages * stage_bytes, block_m * block_n * sizeof(out_type))
    # A lopsided warp tile loads more fragments for the same work.
    lopsided: warp_m > warp_n * 2 or warp_n > warp_m * 2
    tiles: batch * cdiv(m, block_m) * cdiv(n, block_n)
    split_tiles: tiles if split_k > 1 else 0  # those that are added up in the workspace
    partial_sums: split_tiles * split_k * block_m * block_n
    counters: split_tiles
    # A campaign that gives fewer values for a tile's sides has no shortlist.
    is_narrowed: >-
      min(len(values(block_m)), len(values(block_n)), len(values(block_k))) < 4 or
      min(len(values(warp_m)), len(values(warp_n))) < 3 or has_few_schedules
    is_least_split: split_k == min(values(split_k))
  constraints:
    # What the portable kernel needs.
    - wgmma or (min(warp_m, warp_n) >= 16 and block_m % warp_m == 0 and block_n % warp_n == 0)
    - wgmma or (block_m & (block_m - 1) == 0 and block_n & (block_n - 1) == 0)
    - wgmma or block_k & (block_k - 1) == 0
    - block_k * sizeof(dtype) >= 64
    - wgmma or shared_bytes <= max_shared_bytes
    # What fits in its registers.
    - wgmma or 2 <= warps <= 8
    - wgmma or block_k * sizeof(dtype) <= 256
    - wgmma or stage_bytes <= 256 * warps * wave_size
    - wgmma or not lopsided
    # A shape with over 1 GiB of partial sums has tiles enough without splitting.
    - partial_sums <= 2 ** 28
  shortlist:
    # Tiles that are not mostly padding, and low ones only where they are few.
    - is_narrowed or block_m < 2 * m or block_m <= (16 if not wgmma else 64 if m > 32 else 8)
    - is_narrowed or block_n < 2 * n or block_n <= 64
    - is_narrowed or block_m >= min(m, 64) or (not wgmma and tiles <= 4 * units)
    # Splits only to fill the device.
    - is_narrowed or is_least_split or tiles * split_k <= (2 if wgmma else 4) * units
    - is_narrowed or is_least_split or k >= 2 * split_k * block_k
  arguments:
    - &c {name: c, type: out_type, shape: [batch, m, n], role: out}
    - &a {name: a, type: dtype, shape: [batch, "m if a_k_major else k", "k if a_k_major else m"]}
    - &b {name: b, type: dtype, shape: [batch, "n if b_k_major else k", "k if b_k_major else n"]}
    - &m {name: m, type: i32, value: m}
    - &n {name: n, type: i32, value: n}
    - &k {name: k, type: i32, value: k}
    - &batch {name: batch, type: i32, value: batch}
    - &splits {name: splits, type: i32, value: split_k}
    - &partials {name: partials, type: fp32, shape: [partial_sums], role: scratch}
    - &arrivals {name: arrivals, type: i32, shape: [counters], role: scratch, fill: zeros}
  launch:
    grid: [tiles * split_k, 1, 1]
    block: [warps * wave_size, 1, 1]
    shared: shared_bytes

cuda:
  parameters:
    block_m: [8, 16, 32, 64, 128, 192, 256]
    block_n: &widths [16, 32, 48, 64, 80, 96, 112, 128, 144, 160, 176, 192, 208, 224, 256]
    block_k: [16, 32, 64, 128, 256]
    warp_m: [8, 16, 32, 64]
    warp_n: *widths
    wgmma: [0, 1]
    schedule: [tiled, cooperative, pingpong]
    cluster_m: [1, 2, 4]
    cluster_n: [1, 2]
    stages: [2, 3, 4, 5, 6, 7, 8, 10, 12]
  runtime_parameters:
    split_k: [1, 2, 3, 4, 5, 6, 8, 11, 16, 22, 32, 64]
  let:
    is_persistent: schedule != 'tiled'
    group_height: 4 * (warp_n if is_turned else warp_m)
    # Half panels take twice the requests for their bytes. Quarter ones were slower than padding.
    has_half_panels: wgmma and not b_k_major and not is_turned and block_n % 64 == 32
    padded_m: block_m if a_k_major else align(block_m, panel)
    padded_n: block_n if b_k_major else align(block_n, b_panel)
    # For common/hopper_gemm.yaml.
    products: (0,)
    peers: cluster_m * cluster_n
    widths: (block_n,)
    group_heights: (group_height,)
    rings: (stages,)
    teams: (2 if schedule == 'pingpong' else 1,)
    persists: (is_persistent,)
    ring_stage_bytes: ((padded_m + padded_n) * block_k * sizeof(dtype),)
    cluster_tiles: (batch * cdiv(m, block_m * cluster_m) * cdiv(n, block_n * cluster_n),)
    splits: (split_k,)
    longest: max(m, n, k)

    width: block_m if is_turned else block_n
    thread_sums: (group_height // 64 + (1 if is_fp8 else 0)) * width // 2
    most_sums: lookup([(1, 192), (2, 192 if is_persistent else 128), (3, 96)], groups[0], 0)
    split_tiles: cluster_tiles[0] * peers if split_k > 1 and (is_persistent or not wgmma) else 0
    counters: 0 if wgmma else split_tiles
    is_small: max(block_m, block_n) <= 64
    is_quad: peers == 4 and schedule == 'pingpong' and block_m == 64 and block_n == 96
    store_cols: gcd(block_n, 64)
    has_wgmma: arch == 'sm_90a' and (sizeof(dtype) == 2 or (is_fp8 and layout == 'rcr'))
    # TMA reads rows that are multiples of 16 bytes. Others it reads from a copy with this pitch.
    a_rows: m if a_k_major else k
    b_rows: n if b_k_major else k
    lengths: (k if a_k_major else m, k if b_k_major else n)
    chunk: 16 // sizeof(dtype)
    pitches: >-
      [0 if length % chunk == 0 else align(length, panel if length > 4 * panel else chunk)
       for length in lengths]
    a_pitch: pitches[0] if wgmma else 0
    b_pitch: pitches[1] if wgmma else 0
    packed_chunks: batch * max(a_rows * a_pitch, b_rows * b_pitch) // chunk
    has_few_schedules: len(values(schedule)) < 3
    any_portable: wgmma or is_narrowed or not has_wgmma or 1 not in values(wgmma)
    any_wgmma: not wgmma or is_narrowed
    # Stages that fit in the shared memory of two blocks on one SM.
    half_ring: (max_shared_bytes // 2 - 512 - unstaged_bytes[0]) // (ring_stage_bytes[0] + 16)
    deepest_ring: >-
      half_ring if is_turned and block_k <= 2 * panel and half_ring >= 3 else whole_rings[0]
    next_stages: min([s for s in values(stages) if s > stages] + [1000])
  macros:
    b_panel: 32 if has_half_panels else panel
    warp_buffers: buffers[0]
    hopper_shared_bytes: hopper_bytes[0]
  constraints:
    - not is_fp8 or (not is_fnuz and arch not in ('sm_80', 'sm_86', 'sm_87'))
    # The portable kernel has at most 128 sums in a thread's registers.
    - wgmma or warp_m * warp_n <= 4096
    - wgmma or (schedule == 'tiled' and peers == 1 and stages <= 5)
    # fp32 holds each fragment as two tf32 halves, and spills beyond these sizes.
    - dtype != 'fp32' or (warp_m * warp_n <= 1024 and block_k <= 32)
    # What wgmma needs.
    - not wgmma or has_wgmma
    - not wgmma or (block_k % panel == 0 and (width % 16 == 0 or width == 8))
    - not wgmma or (warp_m == block_m if is_turned else warp_n == block_n)
    - not wgmma or (group_height % 64 == 0 and (heights[0] % group_height == 0 or
                                                (is_turned and group_height == 64)))
    - not wgmma or thread_sums <= most_sums
    - not wgmma or not (is_turned and is_persistent)
    - not wgmma or (block_m % (8 * cluster_n) == 0 and block_n % (8 * cluster_m) == 0)
    - not wgmma or hopper_shared_bytes <= max_shared_bytes
    - not wgmma or is_persistent or peers * split_k <= 8
    - not is_persistent or split_k * block_k <= 2 ** 16
    - not wgmma or split_k <= cdiv(k, block_k)
    - not wgmma or fits_tma
    # TMA stores whole chunks, also where C is one row and so has no stride to refuse.
    - not is_persistent or n % 8 == 0
  shortlist:
    # Fine and deep splits suit only the workspace of persistent blocks.
    - is_persistent or len(values(split_k)) < 12 or split_k <= 4 or split_k in (8, 16)
    # A few portable instances, which have no pipeline for unaligned rows but need no copy of them.
    # They are for thin products, where the copy costs more, and for operands that leave it no room.
    - >-
      any_portable or not fits_tma or
      (max(pitches) > 0 and (min(m, n) <= 64 or batch * (m + n) * k > 2 ** 32))
    - any_portable or (stages == min(values(stages)) and block_k == panel)
    - any_portable or (warps == (8 if block_m * block_n >= 128 * 128 else 4) and block_n >= 32)
    - any_portable or warp_m <= warp_n
    # Of the default clusters, the rarer ones are for tiles that wait for TMA's requests.
    - cluster_m != 4 or len(values(cluster_m)) != 3 or is_quad
    - cluster_n != 2 or len(values(cluster_n)) != 2 or is_quad or (has_half_panels and peers == 2)
    # Of the default stages, wgmma takes as many as fit: in half an SM for thin, shallow tiles.
    - >-
      not wgmma or len(values(stages)) < 9 or
      (stages <= deepest_ring < next_stages and (stages >= 3 or is_narrowed))
    # The tiles of each schedule that came within a few percent of a winner on an H100.
    - any_wgmma or (padded_n == block_n and block_n >= 32)
    - any_wgmma or not has_half_panels or (block_n in (96, 160) and (peers > 1 or m <= block_m))
    - >-
      any_wgmma or not is_turned or
      (block_n <= 128 and warp_n == 16 and cluster_m == 1 and block_k in (2 * panel, 4 * panel))
    - >-
      any_wgmma or is_turned or is_persistent or
      (block_m == 64 and block_n <= 160 and block_k == 2 * panel) or
      (block_m == 128 and block_n % 32 == 0 and block_k == panel and warp_m == 16 and
       cluster_m == 1)
    - >-
      any_wgmma or schedule != 'cooperative' or
      (block_k == panel and groups[0] == (3 if block_m == 192 else 2) and
       block_m * block_n >= 128 * 128 and (block_m != 192 or block_n % b_panel == 0))
    - >-
      any_wgmma or schedule != 'pingpong' or
      (block_k == panel and block_n >= 64 and
       (block_m == 128 or (block_m == 64 and block_n <= 128)))
    - any_wgmma or is_least_split or is_persistent or peers * split_k <= 4 or is_small
    - >-
      any_wgmma or is_least_split or not is_persistent or
      k >= (16 if thread_sums <= 80 else 64) * split_k * block_k
    - any_wgmma or is_least_split or blocks[0] * rounds[0] <= units or is_turned
    - any_wgmma or cluster_m == min(values(cluster_m)) or m > (cluster_m - 1) * block_m
    - any_wgmma or cluster_n == min(values(cluster_n)) or n > block_n
    # Clusters of four reach only 120 of an H100's 132 SMs.
    - any_wgmma or not is_quad or cluster_tiles[0] * split_k * peers <= 0.91 * units
    # Tiles must keep the device busy. Small ones stay, so that every shape has some.
    - any_wgmma or is_small or blocks[0] >= 0.7 * units
    - any_wgmma or is_small or rounds[0] <= 4 or block_m * block_n >= min(m, 128) * min(n, 128)
    - any_wgmma or is_turned or is_persistent or blocks[0] <= units or n % 8 != 0
  arguments:
    - *c
    - *a
    - *b
    - *m
    - *n
    - *k
    - *batch
    - *splits
    - *partials
    - *arrivals
    - {name: packed_a, type: dtype, shape: [batch, a_rows, a_pitch], role: scratch}
    - {name: packed_b, type: dtype, shape: [batch, b_rows, b_pitch], role: scratch}
    - {name: a_pitch, type: i32, value: a_pitch}
    - {name: b_pitch, type: i32, value: b_pitch}
    - name: a_map
      tensor_map: &a_map
        {of: a, box: [1, "(block_m if a_k_major else block_k) // cluster_n", panel],
         swizzle: 128, l2_promotion: 128, when: wgmma and not a_pitch}
    - name: b_map
      tensor_map: &b_map
        {of: b, box: [1, "(block_n if b_k_major else block_k) // cluster_m", b_panel],
         swizzle: b_panel * sizeof(dtype), l2_promotion: 128, when: wgmma and not b_pitch}
    - name: packed_a_map
      tensor_map: {<<: *a_map, of: packed_a, shape: [batch, a_rows, 'lengths[0]'], when: a_pitch}
    - name: packed_b_map
      tensor_map: {<<: *b_map, of: packed_b, shape: [batch, b_rows, 'lengths[1]'], when: b_pitch}
    - name: c_map
      tensor_map: {of: c, box: [1, 16, store_cols], swizzle: 2 * store_cols, when: is_persistent}
  launch:
    grid: ['blocks[0]']
    block: ['hopper_threads[0] if wgmma else 32 * warps']
    shared: hopper_shared_bytes if wgmma else shared_bytes
    cluster: ['clusters[0]']
    overlap: wgmma and (overlap or packed_chunks > 0)
    first:
      - {entry: gemm_repack, when: packed_chunks > 0, overlap: overlap,
         grid: ["min(cdiv(packed_chunks, 256), 8 * units)", 2 if a_pitch and b_pitch else 1],
         block: [256]}
    then:
      - {entry: gemm_add_shares, when: is_persistent and split_k > 1, overlap: true,
         grid: [split_tiles * block_m * block_n // 512], block: [128]}
  baselines:
    - name: cuBLASLt
      source: vendor/cublaslt.c
      entry: vendor_gemm
      flags: [-lcublasLt]
      runtime_parameters: {algorithm: {min: 0, max: 7}}
      macros: &vendor_macros {algorithms_tried: len(values(algorithm))}
      constraints: ["dtype not in ('fp8_e5m2', 'fp8_e4m3fnuz', 'fp8_e5m2fnuz')"]
      arguments: &vendor_arguments
        - c
        - a
        - b
        - {name: m, type: i64, value: m}
        - {name: n, type: i64, value: n}
        - {name: k, type: i64, value: k}
        - batch
        - {name: algorithm, type: i32, value: algorithm}
        - {name: workspace, type: u8, shape: [2 ** 27], role: scratch}
        - {name: workspace_bytes, type: i64, value: 2 ** 27}

hip:
  parameters:
    stages: [1, 2]
  let:
    wgmma: false
    has_few_schedules: false
  constraints:
    - not is_fp8 or arch == ('gfx942' if is_fnuz else 'gfx950')
  baselines:
    - name: hipBLASLt
      source: vendor/hipblaslt.cc
      entry: vendor_gemm
      flags: [-lhipblaslt]
      runtime_parameters: {algorithm: {min: 0, max: 31}}
      macros: *vendor_macros
      arguments: *vendor_arguments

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
    dtype_is_bf16: out_type == 'bf16'
    dtype_is_fp16: out_type == 'fp16'
    fp8_exponent_bits: (4 if fnmatch(dtype, '*e4m3*') else 5) if is_fp8 else 0
    fp8_is_fnuz: is_fnuz
  constraints:
    - panel_m % tile_rows == 0 and panel_n % tile_cols == 0
    # The sums, a row of B and one element of A stay in registers.
    - (tile_rows + 1) * tile_vectors + 1 <= vector_registers
  arguments:
    - *c
    - *a
    - *b
    - {name: m, type: i64, value: m}
    - {name: n, type: i64, value: n}
    - {name: k, type: i64, value: k}
    - {name: batch, type: i64, value: batch}
    - {name: packed_a, type: fp32, shape: [panel_m, packed_k], role: scratch}
    - {name: packed_b, type: fp32, shape: [packed_n, packed_k], role: scratch}
    - {name: partials, type: fp32, shape: ["cdiv(m, tile_rows) * tile_rows", packed_n], role: scratch}
