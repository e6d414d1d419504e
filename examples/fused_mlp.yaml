# A gated MLP, at sizes that are quick on a CPU.
family: fused_mlp
dtype: bf16
shapes:
  - {batch: 32, dim: 128, hidden: 448}
  - {batch: 101, dim: 259, hidden: 391}
