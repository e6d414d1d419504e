# Composable Kernel's forward attention on an AMD GPU: ksweep run examples/ck-fmha.yaml
family: ck-fmha
dtype: bf16
filter: '*_d128_*_nbias_*_nlse_*'
receipt: 1  # adds the pipeline without asynchronous loads
shapes:
  - {batch: 4, heads_q: 32, heads_k: 8, seqlen_q: 2048, seqlen_k: 2048, hdim_q: 128, hdim_v: 128,
     mask: [none, top_left]}
  - {batch: 16, heads_q: 32, heads_k: 8, seqlen_q: 100, seqlen_k: 1000, hdim_q: 128, hdim_v: 128,
     mask: bottom_right}
