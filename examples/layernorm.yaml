# The built-in LayerNorm, on every GPU or else on the CPU: ksweep run examples/layernorm.yaml
family: layernorm
dtype: bf16
shapes:
  - {batch: 256, dim: 1024}
  - {batch: 37, dim: 1001}  # rows start anywhere
  - {batch: 1, dim: 100003}
