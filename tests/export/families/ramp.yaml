# Each shape allows one instance, so the winners are known. The names are awkward on purpose.
name: "=r<b>\"a', */ $(touch x) `m` @NAME@ ??/ \\p"
source: ramp.c
entry: ramp
reference: ramp_reference
flags: ["-DNOTE=\"$(touch x) ' #`touch x` @FLAGS@\""]
dims: [n, mode]
parameters:
  tile: [2, 3, 5]
runtime_parameters:
  stride: [1]
constraints: [n % tile == 0]
arguments:
  - {name: new, type: fp32, shape: [n], role: out}
  - {name: workspace, type: fp32, shape: [n]}
  - {name: n, type: i16, value: n * stride}
  - {name: sign, type: i32, value: "lookup([('add', 1), ('take', -1)], str(mode))"}
  - {name: factor, type: fp32, value: 2.5}
  - {name: steps, type: fp32, shape: [n], role: scratch, fill: {value: 3 * (i + n) - i * 2 - n * 2}}
  - {name: dirt, type: i32, shape: [1], role: scratch, zeroed: true}
shapes:
  - {n: [8, 9, 625, 7], mode: add}
  - {n: 4, mode: take}
