name: rotary_embedding
description: Rotary position embedding, which turns pairs of each head's elements by given angles

options:
  dtype: [bf16, fp16, fp32]
  pairing: [half, interleaved]  # element i with i + head_dim // 2, or 2 i with 2 i + 1
  overlap: [true, false]  # whether a kernel may start while the one before it ends
dims: [batch, heads, seq_len, head_dim]

flops: 6 * batch * heads * seq_len * head_dim
bytes: (2 * batch * heads + 1) * seq_len * head_dim * sizeof(dtype)
# One rounding of the result, and those of two fp32 products that may cancel.
tolerance:
  rtol: "lookup([('bf16', 1.5 / 2 ** 7), ('fp16', 1.5 / 2 ** 10)], dtype, 1e-6)"
  atol: 2.0 ** -22

macros:
  dtype_is_bf16: dtype == 'bf16'
  dtype_is_fp16: dtype == 'fp16'
  is_interleaved: pairing == 'interleaved'
arguments:
  - {name: y, type: dtype, shape: [batch, heads, seq_len, head_dim], role: out}
  - {name: x, type: dtype, shape: [batch, heads, seq_len, head_dim]}
  - {name: cos, type: dtype, shape: [seq_len, head_dim // 2]}
  - {name: sin, type: dtype, shape: [seq_len, head_dim // 2]}
  - {name: planes, type: i64, value: batch * heads}
  - {name: seq_len, type: i32, value: seq_len}
  - {name: head_dim, type: i32, value: head_dim}
entry: rotary_embedding

gpu:
  source: rotary_embedding.cu
  reference:
    entry: rotary_embedding_reference
    source: reference.cu
    launch: {grid: [1024], block: [256]}
  parameters:
    thread_pairs: [1, 2, 4, 8]
    thread_planes: [1, 2, 4]
  runtime_parameters:
    block_threads: [128, 256]
  let:
    threads: cdiv(batch * heads, thread_planes) * seq_len * cdiv(head_dim, 2 * thread_pairs)
  constraints:
    - thread_pairs * sizeof(dtype) * (2 if is_interleaved else 1) <= 16
    - align(threads, block_threads) < 2 ** 32
  launch:
    grid: [cdiv(threads, block_threads)]
    block: [block_threads]
    overlap: overlap

cpu:
  source: rotary_embedding.cc
  reference: {entry: rotary_embedding_reference, source: reference.cc}
  flags: [-ffp-contract=fast]
  parameters:
    tile_positions: [4, 32]
    tile_pairs: [32, 64]
