name: reduce
description: The sum, mean, maximum or minimum of each row of x[m, n], with sums in fp32
extends: ../common/row_family.yaml
include: [.]

options:
  layout: [r, c]  # x: row-major or column-major
  op: [sum, mean, max, min]
dims: [m, n]

flops: m * n
bytes: (m * n + m) * e
# A sum can cancel, and its error grows with its usual size. An extreme is exact.
tolerance:
  rtol: 0 if extreme_sign else rounding
  atol: 0 if extreme_sign else subnormal + sqrt(n) / 2 ** 16 / (n if is_mean else 1)

let: {row_count: m, row_length: n}
macros:
  maps_rows: false
  summary_floats: 1
  is_row_major: layout == 'r'
  is_mean: op == 'mean'
  extreme_sign: "lookup([('max', 1), ('min', -1)], op, 0)"
arguments:
  - {name: y, type: dtype, shape: [m], role: out}
  - {name: x, type: dtype, shape: [m if is_row_major else n, n if is_row_major else m], fill: normal}
  - {name: m, type: i64, value: m}
  - {name: n, type: i64, value: n}
  - {name: splits, type: i32, value: splits}
  - {name: partials, type: fp32, shape: [partial_floats], role: scratch}
