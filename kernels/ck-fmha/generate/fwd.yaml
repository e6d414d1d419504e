receipts: [1, 2, 3, 4, 100, 200]
masks: [simplified, generic]

kernels:
  - source: fwd.cpp.in
    parameters:
      mode: [batch, group]
      kernel_mask: [nmask, mask, mc, mg]
      kernel_bias: [nbias, bias, alibi]
      kernel_lse: [true, false]
      dropout: [true, false]
      slot: {min: 0, max: 5}
    constraints:
      - fits_masks
      - slot < len(variants)
      - not (is_fp8 and (kernel_lse or dropout))
    let:
      has_dropout: dropout
      prefix: "'fmha_fwd'"
      arguments_type: "'fmha_fwd_args'"
      key: >-
        'ksweep::FwdKey<ksweep::KeyForms<' + join([hdim, dtype_tag, is_group, join(block_tile, ', '), is_row_major,
        pipeline_value, mask_class, bias_value, kernel_lse, dropout, is_fp8, join(pads, ', ')], ', ')
        + '>>'

dispatch:
  file: fmha_fwd_api.cpp
  head: fwd_api.cpp.in
  row: |2
            if (t.is_group_mode == ${is_group} && t.is_v_rowmajor == ${is_row_major} &&
                ${mask_test} && ${bias_test} &&
                t.has_lse == ${kernel_lse} && t.has_dropout == ${dropout} &&
                t.do_fp8_static_quant == ${is_fp8}${size_tests})
                return fmha_fwd_<${key}>(s, a);
