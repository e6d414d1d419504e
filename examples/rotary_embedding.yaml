# The built-in rotation, on every GPU or else the CPU: ksweep run examples/rotary_embedding.yaml
family: rotary_embedding
dtype: bf16
shapes:
  - {batch: 1, heads: 8, seq_len: 256, head_dim: 128}
  - {batch: 3, heads: 3, seq_len: 37, head_dim: 75}
sweeps:
  - pairing: half
  - pairing: interleaved
