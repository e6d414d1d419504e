# The built-in fused_mlp, its fills and its tolerance, with a fault planted.
name: mlp_faults
extends: ../../../kernels/fused_mlp/family.yaml
cpu:
  source: mlp_faults.c
  entry: faulty_mlp
  parameters:
    tile_rows: [4]
    tile_vectors: [2]
    panel_k: [256]
    fault: [none, other_activation, swapped_weights, lost_chunk]
shapes:
  - {batch: 16, dim: 64, hidden: 14336}
