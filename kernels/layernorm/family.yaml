name: layernorm
description: Layer normalisation y = (x - mean) / sqrt(variance + epsilon) * weight + bias, by rows
extends: ../common/row_family.yaml
include: [.]

options:
  epsilon: {default: 1e-5}
dims: [batch, dim]

flops: 8 * batch * dim
bytes: (2 * batch * dim + 2 * dim) * e
# The mean's rounding error is divided by the deviation, which can be near 0 in a short row.
tolerance: {rtol: rounding, atol: 5e-5 if dim >= 16 else 2e-3}

let: {row_count: batch, row_length: dim}
macros: {maps_rows: true, summary_floats: 3, column_vectors: 2}
arguments:
  - {name: y, type: dtype, shape: [batch, dim], role: out}
  # Far from 0, so that an element left out of the mean shows.
  - {name: x, type: dtype, shape: [batch, dim], fill: {min: 6, max: 8}}
  - {name: weight, type: dtype, shape: [dim]}
  - {name: bias, type: dtype, shape: [dim]}
  - {name: epsilon, type: fp32, value: epsilon}
  - {name: batch, type: i64, value: batch}
  - {name: dim, type: i64, value: dim}
  - {name: splits, type: i32, value: splits}
  - {name: partials, type: fp32, shape: [partial_floats], role: scratch}
