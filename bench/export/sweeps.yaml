# For each family of check.py: the shapes that are swept, and some that are only called.
gemm:
  shapes:
    - {m: [16, 512, 4096], n: 4096, k: 4096}
    - {m: 1, n: 6144, k: 4096}
    - {m: 333, n: 250, k: 523}
  unswept:
    - {m: 7, n: 4096, k: 4096}
    - {m: 700, n: 3072, k: 2048}
    - {m: 3001, n: 4001, k: 1027}
    - {m: 1, n: 1, k: 1}
attention:
  causal: true
  shapes: [{batch: 2, heads: 32, kv_heads: 8, seq_len: 2048, head_dim: 128}]
  unswept: [{batch: 1, seq_len: 777, kv_len: 777}]
fused_mlp:
  shapes: [{batch: [16, 1024], dim: 4096, hidden: 4096}]
  unswept: [{batch: 37, hidden: 1024}]
layernorm:
  shapes: [{batch: 8192, dim: 4096}]
  unswept: [{batch: 33, dim: 4096}]
rmsnorm:
  epsilon: 1.0e-6
  shapes: [{m: 8192, n: 4096}]
  unswept: [{m: 33, n: 4096}]
softmax:
  shapes: [{rows: 8192, cols: 4096}, {rows: 16, cols: 128256}]
  unswept: [{rows: 5, cols: 100000}]
cross_entropy:
  shapes: [{batch: 1024, vocab: 50257}]
  unswept: [{batch: 3, vocab: 32001}]
reduce:
  shapes: [{m: 8192, n: 4096}, {m: 16, n: 1048576}]
  unswept: [{m: 7, n: 1000000}]
rotary_embedding:
  shapes: [{batch: 4, heads: 32, seq_len: 2048, head_dim: 128}]
  unswept: [{batch: 1, seq_len: 33}]
