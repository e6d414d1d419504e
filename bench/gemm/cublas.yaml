# The peer: cuBLAS on the shapes of campaign.yaml.
name: cublas
source: cublas.cu
artifact: library
entry: vendor_gemm
reference: plain_gemm
flags: [-lcublas]
arguments:
  - {name: c, type: bf16, shape: [m, n], role: out}
  - {name: a, type: bf16, shape: [m, k]}
  - {name: b, type: bf16, shape: [n, k]}
  - {name: m, type: i32, value: m}
  - {name: n, type: i32, value: n}
  - {name: k, type: i32, value: k}
  - {name: workspace, type: u8, shape: [2 ** 25], role: scratch}
  - {name: workspace_bytes, type: i64, value: 2 ** 25}
flops: 2 * m * n * k
bytes: 2 * (m * k + k * n + m * n)
sum_length: k
shapes:
  - {m: 4096, n: 4096, k: 4096}
  - {m: 2048, n: 8192, k: 4096}
  - {m: 16, n: 4096, k: 4096}
