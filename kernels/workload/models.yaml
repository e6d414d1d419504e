# How Hugging Face's config.json files differ from one architecture to the next. The names and
# defaults are those of the `transformers` package, release 5.

# Maps that hold the language model of a larger one.
nested: [thinker_config, text_config, llm_config, language_config]

# A key that ksweep reads, and other names for it.
aliases:
  dtype: [torch_dtype]
  dense_intermediate_size: [intermediate_size_mlp]
  num_experts: [n_routed_experts, num_local_experts, moe_num_experts]
  num_experts_per_tok: [num_experts_per_token, moe_k, moe_topk, top_k_experts]
  n_shared_experts: [num_shared_experts, moe_num_shared_experts]
  shared_expert_intermediate_size:
    [shared_intermediate_size, shared_experts_intermediate_size, moe_shared_expert_intermediate_size]
  first_k_dense_replace: [num_dense_layers, moe_layer_start_index]
  decoder_sparse_step: [interleave_moe_layer_step, moe_layer_interval, expert_layer_period]
  full_attention_interval: [sliding_window_pattern, attn_layer_period]

# By model_type, what a config leaves out because its architecture implies it. `gated_mlp` is ours.
defaults:
  gemma2: {head_dim: 256, full_attention_interval: 2}
  gemma3_text:
    {head_dim: 256, num_attention_heads: 8, num_key_value_heads: 4, vocab_size: 262208,
     full_attention_interval: 6}
  llama4_text: {n_shared_experts: 1}
  qwen3_next: &gated_attention {attn_output_gate: true, full_attention_interval: 4}
  qwen3_5_text: *gated_attention
  qwen3_5_moe_text: *gated_attention
  apertus: &ungated {gated_mlp: false}
  arcee: *ungated
  bert: *ungated
  gpt_neox: *ungated
  jais2: *ungated
  nanochat: *ungated
  nemotron: *ungated
  nemotron_h: *ungated
  persimmon: *ungated
  phi: *ungated
  roberta: *ungated
  starcoder2: *ungated
  vit: *ungated
  xlm-roberta: *ungated

# Keys that show a part which is not modelled, and the notice for each.
gaps:
  vision_config: the vision tower is left out
  audio_config: the audio tower is left out
  index_n_heads: the sparse attention's indexer is left out
  linear_attn_config: layers of linear attention are counted as ordinary ones
  mamba_d_state: the state-space projections are left out
  ssm_state_size: >-
    the state-space layers are left out, and each layer is counted as having attention and an MLP
  enable_moe_block: the dense MLP beside the experts is left out
  global_head_dim: layers of full attention are given the head size of the others
