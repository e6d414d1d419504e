# The built-in attention's inputs and tolerance, on a kernel with one fault in each instance.
extends: attention
cpu:
  source: attention_faults.cc
  parameters: {fault: {min: 0, max: 4}, tile_rows: 4, tile_vectors: 1, block_n: 64}
