name: rmsnorm
description: RMS normalisation y = x / sqrt(mean(x^2) + epsilon) * weight, by rows
extends: ../common/row_family.yaml
include: [.]

options:
  epsilon: {default: 1e-5}
dims: [m, n]

flops: 6 * m * n
bytes: (2 * m * n + n) * e
tolerance: {rtol: rounding, atol: subnormal}

let: {row_count: m, row_length: n}
macros: {maps_rows: true, summary_floats: 1, column_vectors: 1}
arguments:
  - {name: y, type: dtype, shape: [m, n], role: out}
  # Neither is the mean 0 nor the mean square 1.
  - {name: x, type: dtype, shape: [m, n], fill: {min: -1, max: 3}}
  - {name: weight, type: dtype, shape: [n]}
  - {name: epsilon, type: fp32, value: epsilon}
  - {name: m, type: i64, value: m}
  - {name: n, type: i64, value: n}
  - {name: splits, type: i32, value: splits}
  - {name: partials, type: fp32, shape: [partial_floats], role: scratch}
