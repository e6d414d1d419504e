# The store beside this file was made from these very bytes, so none of them may change.
name: twice
entry: twice
reference: twice_reference
options: {dtype: [fp32]}
parameters:
  way: [once, slowly, wrongly, crashing, unwritten, paired]
macros:
  way_is_slowly: way == 'slowly'
  way_is_wrongly: way == 'wrongly'
  way_is_crashing: way == 'crashing'
  way_is_unwritten: way == 'unwritten'
  way_is_paired: way == 'paired'
constraints: [way != 'paired' or n % 2 == 0]
arguments:
  - {name: y, type: dtype, shape: [n], role: out}
  - {name: x, type: dtype, shape: [n], role: in}
  - {name: n, type: i32, value: n}
flops: n
bytes: 8 * n
cpu: {source: twice.c}
baselines:
  - {name: shipped, instance: {way: slowly}}
shapes:
  - {n: 4096, weight: 3}
  - {n: 1001, weight: 0.5}
