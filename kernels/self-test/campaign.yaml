# What `ksweep doctor --self-test` runs, with a small budget. An instance with the parameter
# `expected` must end in that status; any other must be ok, or unsupported on its shape.
sweeps:
  - {family: planted.yaml}
  - {family: gemm, dtype: bf16, shapes: {m: 333, n: 256, k: 520}}
  - {family: attention, dtype: fp16, causal: true, shapes: {batch: 1, heads: 2, seq_len: 200, head_dim: 64}}
  - {family: rmsnorm, dtype: bf16, shapes: {m: 37, n: 1001}}
