name: softmax
description: Softmax y = exp(x) / sum(exp(x)), by rows
extends: ../common/row_family.yaml
include: [.]

options:
  layout: [r, c]  # x and y: row-major or column-major
dims: [rows, cols]

flops: 5 * rows * cols
bytes: 2 * rows * cols * e
# Most results are far below the largest, so each is held to its own size.
tolerance: {rtol: rounding, atol: subnormal}

let: {row_count: rows, row_length: cols}
macros: {maps_rows: true, summary_floats: 2, is_row_major: layout == 'r'}
arguments:
  - name: y
    type: dtype
    shape: &matrix [rows if is_row_major else cols, cols if is_row_major else rows]
    role: out
  # Here exp(x) underflows unless the maximum is subtracted, and a stray 0 outweighs the row.
  - {name: x, type: dtype, shape: *matrix, fill: {min: -116, max: -108}}
  - {name: rows, type: i64, value: rows}
  - {name: cols, type: i64, value: cols}
  - {name: splits, type: i32, value: splits}
  - {name: partials, type: fp32, shape: [partial_floats], role: scratch}
