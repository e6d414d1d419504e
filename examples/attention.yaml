# The built-in attention, on every GPU or else on the CPU: ksweep run examples/attention.yaml
family: attention
dtype: bf16
causal: true
shapes:
  - {batch: 1, heads: 4, seq_len: 256, head_dim: 64}
  - {batch: 2, heads: 8, kv_heads: 2, seq_len: 1, kv_len: 1024, head_dim: 64}  # decoding
  - {batch: 1, heads: 6, kv_heads: 2, seq_len: 77, kv_len: 203, head_dim: 56}  # no whole tiles
