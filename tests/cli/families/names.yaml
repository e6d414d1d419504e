# Wherever a user may give a text, it holds markup, quotes, commas, escapes or a leading "=".
name: "=f,\"g\"</script><b>"
source: names.c
entry: copy
reference: copy
cache: warm
options: {mode: ["=SUM(1,2)<!--<script>"]}
parameters:
  broken: [0, 1]
runtime_parameters:
  label: ["=1+1", "<img src=x onerror='document.title=1'>", "a,\"b\"\r\n\e[31m\u2028\u202e&amp;"]
dims: [n, kind]
arguments:
  - {name: y, type: fp32, shape: [n], role: out}
  - {name: x, type: fp32, shape: [n], role: in}
  - {name: n, type: i32, value: n}
flops: n
bytes: 8 * n
baselines:
  - {name: "@vendor</td>,'", instance: {broken: 0, label: "=1+1"}}
shapes:
  - {n: 64, kind: "-</title><svg onload=1>"}
  - {n: 65, kind: "__proto__"}
