# What a grid file may use without defining it. The numbers agree with msmodeling's, so that its
# files give the same rows here. A grid file's own `grids` and `models` are laid over these.

grids:
  M_GRID: >-
    range(1, 9) + range(10, 17, 2) + range(20, 41, 4) + [48, 56] + range(64, 129, 16)
    + [160, 192, 256, 384, 512, 768] + [2 ** i for i in range(10, 16)]
  NK_GRID: &widths >-
    [64 * i for i in range(2, 9) + [10, 12, 14, 16, 20, 24, 27, 28, 32, 36, 40, 48, 54, 56, 64, 72,
    80, 96, 108, 112, 128, 160, 192, 216, 224, 256, 288, 432, 448, 864]]
  ELEM_HIDDEN_GRID: *widths
  ELEM_TOKENS_GRID: '[1, 4, 16] + [2 ** i for i in range(6, 16)]'
  ATTN_SEQ_GRID: '[1, 4, 16] + [2 ** i for i in range(6, 18)]'
  MOE_TOKENS_GRID: '[2 ** i for i in range(17)]'
  PAD_TOKENS_GRID: >-
    range(1, 8) + [9, 15, 31, 63] + [2 ** (i // 2) + i % 2 * 2 - 1 for i in range(14, 28)]
  ATTN_BATCH_GRID: '[2 ** i for i in range(6)] + [48, 64, 128]'
  HEADS_GRID: range(1, 6) + [8, 10] + range(12, 25, 4) + [32, 40, 48, 64, 128]
  KV_HEADS_GRID: '[2 ** i for i in range(6)]'
  HEAD_DIM_GRID: '[64 << i for i in range(3)]'

# In the keys of a Hugging Face config.json, and a few more (docs/shapes.md).
models:
  deepseek-ai/DeepSeek-V3:
    {model_key: deepseekv3, short_names: [dsv3], hidden_size: 7168, intermediate_size: 18432,
     num_attention_heads: 128, v_head_dim: 128, q_lora_rank: 1536, kv_lora_rank: 512,
     qk_nope_head_dim: 128, qk_rope_head_dim: 64,
     num_experts: 256, moe_intermediate_size: 2048, num_experts_per_tok: 8,
     prefill_lengths: [512, 1024, 2048, 3072, 4096, 4099, 4608, 5120, 6144],
     decode_batches: [1, 2, 4, 8, 12, 16],
     decode_lengths: '[1024, 2048, 3072, 4096, 4100, 4224] + range(4352, 5633, 256)'}
  Qwen/Qwen3-32B:
    {model_key: qwen332b, hidden_size: 5120, intermediate_size: 25600,
     num_attention_heads: 64, num_key_value_heads: 8, head_dim: 128,
     prefill_lengths: [512, 1024, 2048, 3072, 3592, 4096, 4112, 4608, 5120, 6144],
     decode_batches: [1, 2, 4, 8, 12, 16, 24, 32],
     decode_lengths: '[1024, 2048, 3072, 3593, 4096, 4224] + range(4352, 5633, 256)'}
  meta-llama/Meta-Llama-3-70B:
    {model_key: llama70b, short_names: [metallama370b], hidden_size: 8192, intermediate_size: 28672,
     num_attention_heads: 64, num_key_value_heads: 8, tp_sizes: [1, 4, 8, 16]}
  zai-org/GLM-5.1: &glm
    {model_key: glm51, hidden_size: 6144, intermediate_size: 12288,
     num_attention_heads: 64, v_head_dim: 256, q_lora_rank: 2048, kv_lora_rank: 512,
     qk_nope_head_dim: 192, qk_rope_head_dim: 64,
     num_experts: 256, moe_intermediate_size: 2048, num_experts_per_tok: 8}
  zai-org/GLM-5.2: {<<: *glm, model_key: glm52}

model_defaults:
  tp_sizes: [1, 2, 4, 8, 16]
  ep_sizes: [1, 2, 4, 8]
  prefill_batches: [1, 2, 4, 8]
  prefill_lengths: '[2 ** i for i in range(8, 14)]'
  decode_batches: '[2 ** i for i in range(6)]'
  decode_lengths: '[2 ** i for i in range(9, 14)]'

# How a campaign reads a row of these kernel types or patterns when it gives no `dims`.
dims:
  matmul: &linear {m: 'outputs[0][0]', n: 'outputs[0][1]', k: 'inputs[0][1]'}
  quant_matmul: *linear
  batch_matmul_nd: &batched
    {batch: 'inputs[0][0]', m: 'inputs[0][1]', n: 'inputs[1][2]', k: 'inputs[0][2]'}
  transpose_batch_matmul: *batched
  grouped_matmul:
    {batch: 'inputs[1][0]', m: 'cdiv(inputs[0][0], inputs[1][0])', n: 'outputs[0][1]',
     k: 'inputs[0][1]'}
  SoftmaxV2: {rows: 'inputs[0][0]', cols: 'inputs[0][1]'}
  interleave_rope: &rotary
    {batch: 1, heads: 'inputs[0][1]', seq_len: 'inputs[0][0]', head_dim: 'inputs[0][-1]'}
  triton_rope: {<<: *rotary, heads: 'inputs[0][1] + inputs[1][1]'}
  rmsnorm: &norm {m: 'inputs[0][0]', n: 'inputs[0][1]'}
  ReduceSum: *norm
  add_rmsnorm: *norm
  add_rmsnorm_bias: *norm
  add_rmsnorm_dynamic_quant: *norm
  # Slot 5 has the batch, 14 the block table (not in a dense prefill), 24 MLA's rotary part.
  fused_attention:
    batch: inputs[5][0]
    heads: inputs[0][1]
    kv_heads: inputs[1][1]
    seq_len: inputs[0][2] if len(inputs[24]) else inputs[0][0] // inputs[5][0]
    kv_len: inputs[14][1] * 128 if len(inputs[14]) else inputs[0][0] // inputs[5][0]
    head_dim: inputs[0][-1] + (inputs[24][-1] if len(inputs[24]) else 0)
    v_dim: inputs[0][-1]
