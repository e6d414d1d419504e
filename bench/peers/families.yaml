# The sweeps of families.py, all in bf16. Each group is a campaign, with the peers to time beside it.
gemm:
  peers: [eager]
  sweeps:
    - family: gemm
      shapes:
        - {m: [1, 16, 128, 512, 4096], n: [6144, 4096, 28672], k: 4096}
        - {m: [1, 16, 128, 512, 4096], n: 4096, k: 14336}

# The kernels and the shortlist were made without these.
gemm-unseen:
  peers: [eager]
  sweeps:
    - family: gemm
      shapes:
        - {m: 4, n: 10240, k: 5120}
        - {m: 8, n: 7168, k: 2048}
        - {m: 32, n: 5120, k: 25600}
        - {m: 64, n: 9216, k: 6144}
        - {m: 200, n: 3584, k: 18944}
        - {m: 256, n: 2560, k: 8192}
        - {m: 768, n: 7168, k: 7168}
        - {m: 1000, n: 12288, k: 3072}
        - {m: 3000, n: 5120, k: 8192}
        - {m: 8192, n: 1536, k: 7168}

# Gradients of inputs (rrr) and of weights (crr), with unaligned vocabularies and long sums. The
# kernels and the shortlist were made without the shapes that are marked unseen.
gemm-training:
  peers: [eager]
  sweeps:
    - family: gemm
      layout: rrr
      shapes:
        - {m: 4096, n: 768, k: 50257}
        - {m: 2048, n: 1024, k: 30522}  # unseen
        - {m: 8192, n: 2048, k: 5504}  # unseen
    - family: gemm
      layout: crr
      shapes:
        - {m: 50257, n: 768, k: 4096}
        - {m: [768, 3072], n: 768, k: 4096}
        - {m: 256, n: 256, k: 32768}
        - {m: 1280, n: 5120, k: 8192}  # unseen
        - {m: 1024, n: 1024, k: 16384}  # unseen
        - {m: 384, n: 128, k: 100352}  # unseen

rows:
  peers: [torch.compile]
  sweeps:
    - family: layernorm
      shapes:
        - {batch: [16, 512, 32768], dim: 4096}
        - {batch: 8192, dim: 768}
        - {batch: 8192, dim: 16384}
    - family: rmsnorm
      shapes:
        - {m: [16, 512, 32768], n: 4096}
        - {m: 65536, n: 128}
        - {m: 16384, n: 8192}
    - family: softmax
      shapes:
        - {rows: [512, 32768], cols: 4096}
        - {rows: 12288, cols: 1024}
        - {rows: [16, 1024], cols: 128256}
    - family: cross_entropy
      shapes:
        - {batch: [64, 8192], vocab: 32000}
        - {batch: [512, 4096], vocab: 50257}
        - {batch: 4096, vocab: 128256}
    - family: reduce
      shapes:
        - {m: [512, 4096, 65536], n: 4096}
        - {m: 16, n: 1048576}
        - {m: 1048576, n: 256}
    - family: rotary_embedding
      shapes:
        - {batch: 16, heads: 32, seq_len: 1, head_dim: 128}
        - {batch: 1, heads: 32, seq_len: 512, head_dim: 128}
        - {batch: 2, heads: 16, seq_len: 2048, head_dim: 64}
        - {batch: 8, heads: 32, seq_len: 4096, head_dim: 128}
        - {batch: 32, heads: 32, seq_len: 2048, head_dim: 64}

# Large, with rows that are very short, very long or no whole number of chunks.
rows-unusual:
  peers: [torch.compile]
  sweeps:
    - family: softmax
      shapes:
        - {rows: 8388608, cols: [8, 10]}
        - {rows: 2097152, cols: 33}
        - {rows: 32, cols: 4194304}  # read twice, so at most two thirds of a copy
    - family: layernorm
      shapes:
        - {batch: 4194304, dim: 17}
        - {batch: 256, dim: 524288}
    - family: cross_entropy
      shapes: {batch: 8388608, vocab: 10}
    - family: reduce
      shapes: {m: 33554432, n: 3}
    - family: rotary_embedding
      shapes: {batch: 8, heads: 32, seq_len: 4096, head_dim: 63}

attention:
  peers: [flash, cuDNN]
  sweeps:
    - family: attention
      causal: true
      shapes:
        - {batch: 1, heads: 32, kv_heads: 8, seq_len: 512, kv_len: 512, head_dim: 128}
        - {batch: 4, heads: 32, kv_heads: 8, seq_len: 2048, kv_len: 2048, head_dim: 128}
        - {batch: 1, heads: 32, kv_heads: 8, seq_len: 8192, kv_len: 8192, head_dim: 128}
        - {batch: 8, heads: 12, kv_heads: 12, seq_len: 1024, kv_len: 1024, head_dim: 64}
    - family: attention
      causal: false
      shapes:
        - {batch: 2, heads: 16, kv_heads: 16, seq_len: 4096, kv_len: 4096, head_dim: [64, 128]}
        - {batch: 32, heads: 12, kv_heads: 12, seq_len: 197, kv_len: 197, head_dim: 64}
        - {batch: [1, 16], heads: 32, kv_heads: 8, seq_len: 1, kv_len: 4096, head_dim: 128}

fused_mlp:
  peers: [eager]
  sweeps:
    - family: fused_mlp
      shapes:
        - {batch: [1, 16, 128, 512, 4096], dim: 4096, hidden: 14336}
        - {batch: 2048, dim: 2048, hidden: 5504}
