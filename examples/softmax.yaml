# The built-in softmax, on every GPU or else on the CPU: ksweep run examples/softmax.yaml
family: softmax
dtype: bf16
sweeps:
  - layout: r
    shapes:
      - {rows: 256, cols: 1024}
      - {rows: 3, cols: 50257}  # rows start anywhere
  - layout: c
    shapes:
      - {rows: 77, cols: 1001}
