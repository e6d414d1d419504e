# Options whose code the examples do not reach.
sweeps:
  - {family: gemm, dtype: fp32, layout: crr}
  - {family: attention, dtype: fp32}
  - {family: layernorm, gpu: {parameters: {tile_length: 8}}}
  - {family: cross_entropy, gpu: {parameters: {tile_length: 8}}}
