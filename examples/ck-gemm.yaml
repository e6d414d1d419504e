# Composable Kernel's tile GEMM, on an AMD GPU with ROCm. docs/ck.md explains the keys.
family: ck-gemm
config: ck-gemm.json
dtype: fp16
layout: rcr
parameters: {split_k: [1, 2, 4]}
shapes:
  - {m: [16, 128, 4096], n: 4096, k: 4096}
