# The built-in RMSNorm, on every GPU or else on the CPU: ksweep run examples/rmsnorm.yaml
family: rmsnorm
dtype: bf16
epsilon: 1e-6
shapes:
  - {m: 64, n: 4096}
  - {m: 37, n: 1001}  # rows start anywhere
  - {m: 5000, n: 3}
