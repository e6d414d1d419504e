# The whole default space of gemm on the linear layers of an 8B language model, from decoding to
# prefill.
family: gemm
dtype: bf16
layout: rcr
baselines: false
shapes:
  - {m: [1, 16, 128, 512, 4096], n: [6144, 4096, 28672], k: 4096}
  - {m: [1, 16, 128, 512, 4096], n: 4096, k: 14336}
