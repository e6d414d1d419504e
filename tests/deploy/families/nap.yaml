# The source does not use `copy`, so any number of copies compile as one. It is an argument, so each
# is still measured.
name: nap
source: nap.c
entry: nap
reference: nap_reference
parameters:
  ms: [10, 20]
  copy: [1]
arguments:
  - {name: y, type: fp32, shape: [n], role: out}
  - {name: x, type: fp32, shape: [n], role: in}
  - {name: n, type: i32, value: n}
  - {name: number, type: i32, value: copy}
shapes:
  - {n: 64}
