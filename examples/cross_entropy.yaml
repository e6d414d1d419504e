# The built-in loss, on every GPU or else on the CPU: ksweep run examples/cross_entropy.yaml
family: cross_entropy
dtype: bf16
shapes:
  - {batch: 256, vocab: 1000}
  - {batch: 9, vocab: 50257}  # rows start anywhere
