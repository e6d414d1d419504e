# The whole default space of gemm, on two large shapes and one that memory bandwidth limits.
family: gemm
dtype: bf16
layout: rcr
shapes:
  - {m: 4096, n: 4096, k: 4096}
  - {m: 2048, n: 8192, k: 4096}
  - {m: 16, n: 4096, k: 4096}
