# Options whose code the examples do not reach.
sweeps:
  - {family: gemm, dtype: fp32, layout: crr}
  - {family: attention, dtype: fp32}
