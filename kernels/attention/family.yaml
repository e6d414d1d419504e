name: attention
description: Attention's forward pass, O = softmax(Q K^T / sqrt(head_dim)) V, with sums in fp32

options:
  dtype: [bf16, fp16, fp32]
  causal: [false, true]  # The last query sees every key, and each earlier one a key fewer.
  layout: [bhsd, bshd]   # The axes of all four tensors: batch, heads, sequence, dimension.
  overlap: [true, false] # On CUDA, whether it may start while the kernel before it ends.
dims: [batch, heads, seq_len, head_dim, kv_heads, kv_len, v_dim]
shape_defaults: {kv_heads: heads, kv_len: seq_len, v_dim: head_dim}

flops: batch * heads * (head_dim + v_dim) * 2.0 * scores_per_head
bytes: batch * (heads * seq_len + kv_heads * kv_len) * (head_dim + v_dim) * sizeof(dtype)

let:
  group: heads // kv_heads
  diagonal: min(seq_len, kv_len)
  scores_per_head: diagonal * (kv_len - diagonal / 2) if causal else 1.0 * seq_len * kv_len
  q_outer: seq_len if layout == 'bshd' else heads
  q_inner: heads if layout == 'bshd' else seq_len
  k_outer: kv_len if layout == 'bshd' else kv_heads
  k_inner: kv_heads if layout == 'bshd' else kv_len
  rows: batch * heads * seq_len
  # Scores are spread widely, so that long rows' outputs stay large, and some 30 rows find a late
  # key 1,000 times heavier than their first ones. Only decoding has too few rows for that: it gets
  # flatter scores, in which every block of keys counts.
  fewest_keys: max(1, kv_len - seq_len + 1) if causal else kv_len
  is_sharp: group * seq_len > 64 or fewest_keys * 16 < kv_len
  sharp_limit: max(4, 58 / max(5, log2(rows / 8192 * kv_len))) if sizeof(dtype) == 2 else 4
  q_limit: sharp_limit if is_sharp else 2
  # Matrix cores truncate their sums, which adds an error that grows with the keys.
  ulp: lookup([('bf16', 2 ** -7), ('fp16', 2 ** -10)], dtype, 2 ** -15) + kv_len * 2 ** -28
macros:
  dtype_is_bf16: 1 if dtype == 'bf16' else 0
  dtype_is_fp16: 1 if dtype == 'fp16' else 0
  is_causal: 1 if causal else 0
  tokens_are_outer: 1 if layout == 'bshd' else 0
constraints:
  - heads % kv_heads == 0
  - max(seq_len, kv_len) <= 2 ** 30

# Rounding the weights moves an output by at most ulp / 2, as values lie within 1. Over many keys
# of like weight those errors average out, and so does the output.
tolerance:
  rtol: 2 * ulp
  atol: ulp * (0.5 if is_sharp else min(0.5, 6 / sqrt(fewest_keys)))

gpu:
  source: attention.cu
  entry: attention
  reference:
    entry: attention_reference
    source: reference.cu
    launch:
      grid: ["batch * kv_heads * cdiv(group * seq_len, 64) * cdiv(v_dim, 128)", 1, 1]
      block: [256, 1, 1]
      shared: 60160
  parameters:
    head_tile: [32, 64, 80, 96, 128, 192, 256, 576]  # head_dim, padded
    value_tile: [32, 64, 80, 96, 128, 192, 256]      # output columns in one task
    chunked: [1, 0]                                  # whether rows are whole 16-byte chunks
    block_m: [64, 128]
    block_n: [16, 32, 64, 128]
    warp_m: [16, 32]
    wgmma: [0]
  runtime_parameters:
    tasks_per_unit: [0, 1, 2, 4]  # Keys are split into up to this many tasks for each SM or CU.
  let:
    # A tile holds several heads of a group: they read the keys once, and span fewer tokens.
    tile_tokens: min(seq_len, block_m // gcd(group, 4))
    tile_heads: min(group, block_m // tile_tokens)
    key_heads: batch * kv_heads
    tiles: key_heads * cdiv(group, tile_heads) * cdiv(seq_len, tile_tokens) * cdiv(v_dim, value_tile)
    key_blocks: cdiv(kv_len, block_n)
    splits: cdiv(key_blocks, cdiv(key_blocks, max(1, tasks_per_unit * units // tiles)))
    tasks: tiles * splits
    # Key heads whose keys and values fill about 16 MiB of L2.
    sections: cdiv(key_heads * kv_len * (head_dim + v_dim) * sizeof(dtype), 2 ** 24)
    section: cdiv(key_heads, sections) if causal else 1
    tile_bytes: block_n * (head_tile + value_tile) * sizeof(dtype)
    # Registers that a thread needs for its sums and scores.
    sums: warp_m * (value_tile + block_n) // wave_size
    blocks: min(tasks, units) if wgmma else tasks
    q_head_step: 1 if layout == 'bshd' else seq_len
    q_token_step: heads if layout == 'bshd' else 1
    k_head_step: 1 if layout == 'bshd' else kv_len
    k_token_step: kv_heads if layout == 'bshd' else 1
    needed_tile: max(head_dim, min(v_dim, 128))
    narrower_tile: >-
      max([0] + [size for size in values(head_tile) if size < head_tile and (wgmma or size != 80)])
    has_chunks: head_dim * sizeof(dtype) % 16 == 0 and v_dim * sizeof(dtype) % 16 == 0
  constraints:
    - needed_tile <= head_tile
    - has_chunks or not chunked
    - wgmma or (head_tile % 32 == 0 and tile_bytes <= max_shared_bytes)
    - value_tile == min(head_tile, 128) or (wgmma and 128 < value_tile == min(head_tile, 256))
    - block_n * sizeof(dtype) >= 64
    - warp_m == 16 or not wgmma
    - tasks < 2 ** 31 and (splits == 1 or rows * v_dim < 2 ** 31)
  shortlist:
    - needed_tile > narrower_tile
    - chunked or not has_chunks or 1 not in values(chunked)
    - value_tile <= 128 or v_dim > 128
    - block_m == min(values(block_m)) or group * seq_len > 64
    - tasks_per_unit == min(values(tasks_per_unit)) or splits > 1
    - warp_m == 16 or (block_m == 128 and head_tile <= 128)
    - chunked or (block_m == 64 and block_n * sizeof(dtype) == 64)
  arguments:
    - &o {name: o, type: dtype, shape: [batch, q_outer, q_inner, v_dim], role: out}
    - &q {name: q, type: dtype, shape: [batch, q_outer, q_inner, head_dim], fill: {min: -q_limit, max: q_limit}}
    - &k {name: k, type: dtype, shape: [batch, k_outer, k_inner, head_dim], fill: normal}
    - &v {name: v, type: dtype, shape: [batch, k_outer, k_inner, v_dim]}
    - &batch {name: batch, type: i32, value: batch}
    - &heads {name: heads, type: i32, value: heads}
    - &kv_heads {name: kv_heads, type: i32, value: kv_heads}
    - &seq_len {name: seq_len, type: i32, value: seq_len}
    - &kv_len {name: kv_len, type: i32, value: kv_len}
    - &head_dim {name: head_dim, type: i32, value: head_dim}
    - &v_dim {name: v_dim, type: i32, value: v_dim}
    - &scale {name: scale, type: fp32, value: 1 / sqrt(head_dim)}
    - {name: scratch, type: fp32, shape: ["rows * splits * (2 + v_dim) if splits > 1 else 0"], role: scratch}
    - {name: tile_tokens, type: i32, value: tile_tokens}
    - {name: tile_heads, type: i32, value: tile_heads}
    - {name: splits, type: i32, value: splits}
    - {name: section, type: i32, value: section}
    - {name: drawn, type: u32, shape: ["1 if blocks < tasks else 0"], role: scratch, fill: zeros}
    - name: o_map
      tensor_map:
        of: o
        shape: [batch, heads, seq_len, v_dim]
        strides: [heads * seq_len * v_dim, q_head_step * v_dim, q_token_step * v_dim, 1]
        box: [1, 1, 16, 64]
        <<: &map {swizzle: 128, l2_promotion: 128, when: wgmma}
    - name: q_map
      tensor_map:
        of: q
        shape: [batch, heads, seq_len, head_dim]
        strides: [heads * seq_len * head_dim, q_head_step * head_dim, q_token_step * head_dim, 1]
        box: [1, tile_heads, tile_tokens, 64]
        <<: *map
    - name: k_map
      tensor_map:
        of: k
        shape: [batch, kv_heads, kv_len, head_dim]
        strides: [kv_heads * kv_len * head_dim, k_head_step * head_dim, k_token_step * head_dim, 1]
        box: [1, 1, block_n, 64]
        <<: *map
    - name: v_map
      tensor_map:
        of: v
        shape: [batch, kv_heads, kv_len, v_dim]
        strides: [kv_heads * kv_len * v_dim, k_head_step * v_dim, k_token_step * v_dim, 1]
        box: [1, 1, block_n, 64]
        <<: *map
  launch:
    grid: [blocks, 1, 1]
    block: ["block_m // warp_m * wave_size + (128 if wgmma else 0)", 1, 1]
    shared: shared_bytes
    overlap: overlap
    then:
      - entry: attention_join
        grid: ["cdiv(rows * v_dim, 256 if chunked else 64)", 1, 1]
        block: [64, 1, 1]
        shared: 0
        overlap: overlap
        when: splits > 1

cuda:
  parameters:
    block_m: [64, 128, 192]
    block_n: [16, 32, 64, 80, 96, 112, 128, 176]
    wgmma: [0, 1]
  let:
    suits_wgmma: arch == 'sm_90a' and sizeof(dtype) == 2 and chunked
    row_bytes: 2 * align(head_tile, 64)
    query_bytes: block_m * row_bytes
    stage_bytes: block_n * (row_bytes + 2 * align(value_tile, 64))
    # What is left beside the outputs' staging, the tasks and the barriers.
    room: max_shared_bytes - 2 * output_cols * block_m - 1024
  macros:
    output_cols: 128 if 64 < value_tile and head_tile <= 128 and block_n <= 128 else 64
    query_stages: 2 if wgmma and block_m > 64 and 2 * (query_bytes + stage_bytes) <= room else 1
    stages: min(4, (room - query_stages * query_bytes) // stage_bytes) if wgmma else 1
    shared_bytes: >-
      query_stages * query_bytes + stages * stage_bytes + max_shared_bytes - room if wgmma else tile_bytes
  constraints:
    # What the kernels need.
    - not wgmma or (suits_wgmma and stages >= 2)
    - wgmma or (block_m <= 128 and block_n in (16, 32, 64, 128))
    # What fits in registers.
    - wgmma or sums <= (160 if sizeof(dtype) == 2 else 96)
    - not wgmma or sums + block_n // 4 <= (200 if block_m < 192 else 132)
  shortlist:
    - wgmma or not suits_wgmma or 1 not in values(wgmma)
    - not wgmma or block_n >= (32 if head_tile > 256 else 64)
    # A lone group of wgmma is for short, few or very wide tiles.
    - not wgmma or block_m > 64 or block_n in (32, 64, 128)
    - >-
      not wgmma or block_m > 64 or max(values(block_m)) == 64 or
      head_tile > 256 or group * seq_len < 256 or tiles < 8 * units
    - not wgmma or block_m == 64 or value_tile > 128 or min(head_tile, v_dim) <= 128

hip:
  let:
    shared_bytes: tile_bytes

cpu:
  source: attention.cc
  entry: attention
  reference: {entry: attention_reference, source: reference.cc}
  flags: [-ffp-contract=fast, -fno-trapping-math]
  parameters:
    tile_rows: [4, 6]
    tile_vectors: [1, 2, 3]
    panel_tiles: [4]
    block_n: [48, 96]
  let:
    vector_registers: 32 if vector_bytes == 64 or arch == 'aarch64' else 16
    tile_queries: tile_vectors * (vector_bytes // 4)
    padded_v: align(v_dim, tile_rows)
  macros:
    vector_lanes: vector_bytes // 4
  constraints:
    - block_n % tile_rows == 0
    - (tile_rows + 1) * tile_vectors + 1 <= vector_registers
  arguments:
    - *o
    - *q
    - *k
    - *v
    - *batch
    - *heads
    - *kv_heads
    - *seq_len
    - *kv_len
    - *head_dim
    - *v_dim
    - *scale
    - name: scratch
      type: fp32
      shape: [(panel_tiles * tile_queries + block_n) * (head_dim + padded_v)]
      role: scratch
