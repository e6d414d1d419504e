# campaign.yaml with every depth of pipeline, which the shortlist otherwise prunes.
family: gemm
dtype: bf16
layout: rcr
baselines: false
parameters: {stages: [3, 4, 5, 6, 7, 8, 10, 12]}
shapes:
  - {m: [1, 16, 128, 512, 4096], n: [6144, 4096, 28672], k: 4096}
  - {m: [1, 16, 128, 512, 4096], n: 4096, k: 14336}
