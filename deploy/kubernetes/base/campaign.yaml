family: gemm
dtype: bf16
layout: rcr
shapes:
  - {m: 512, n: 512, k: 512}
