# The built-in reduction, on every GPU or else on the CPU: ksweep run examples/reduce.yaml
family: reduce
dtype: bf16
sweeps:
  - op: sum
    layout: c
    shapes:
      - {m: 768, n: 512}
      - {m: 77, n: 1001}
  - op: max
    layout: r
    shapes:
      - {m: 37, n: 5003}  # rows start anywhere
