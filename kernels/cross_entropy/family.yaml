name: cross_entropy
description: Cross-entropy loss = log(sum(exp(logits))) - logits[label], by rows
extends: ../common/row_family.yaml
include: [.]

dims: [batch, vocab]

flops: 4 * batch * vocab
bytes: batch * (vocab * e + sizeof(i64) + sizeof(fp32))
# The losses are fp32, since 16 bits would hide a sum that is several percent off. This allows for
# a kernel that adds the logarithm to the maximum first.
tolerance: {rtol: 1e-6, atol: 2e-5}

let: {row_count: batch, row_length: vocab}
macros: {maps_rows: false, summary_floats: 2}
arguments:
  - {name: losses, type: fp32, shape: [batch], role: out}
  # Here exp underflows unless the maximum is subtracted, and a stray 0 outweighs the row.
  - {name: logits, type: dtype, shape: [batch, vocab], fill: {min: -124, max: -108}}
  - {name: labels, type: i64, shape: [batch], fill: {min: 0, max: vocab - 1}}
  - {name: batch, type: i64, value: batch}
  - {name: vocab, type: i64, value: vocab}
  - {name: splits, type: i32, value: splits}
  - {name: partials, type: fp32, shape: [partial_floats], role: scratch}
