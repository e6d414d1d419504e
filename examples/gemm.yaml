# The built-in matrix product, on every GPU or else on the CPU: ksweep run examples/gemm.yaml
family: gemm
dtype: bf16
layout: rcr
shapes:
  - {m: 512, n: 512, k: 512}
  - {m: 16, n: 1024, k: 1024}
  - {m: 64, n: 64, k: 128, batch: 8}
  - {m: 333, n: 250, k: 520}  # no side is a whole number of tiles
