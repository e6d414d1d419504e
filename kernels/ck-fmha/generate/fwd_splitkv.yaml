receipts: [2, 200]
masks: [simplified, generic]

kernels:
  - source: combine.cpp.in
    parameters:
      mode: [batch, group]
      padded_s: [true, false]
      padded_dv: [true, false]
      kernel_lse: [true, false]
    constraints:
      - not (is_fp8 and (pad_s or pad_dv or kernel_lse))
    let:
      pad_s: padded_s
      pad_sk: false
      pad_d: false
      pad_dv: padded_dv
      fits_mode: pad_s or not is_group
      fits_receipt: receipt != 200 or (is_group and not is_fp8)
      kernel_name: >-
        join(['fmha_fwd_splitkv_combine', hdim_token, dtype, mode, 'b32', 'unused', pads_token,
              lse_token, squant_token], '_')
      prefix: "'fmha_fwd_splitkv_combine'"
      key: combine_key_start + str(kernel_lse) + combine_key_end

  - source: splitkv.cpp.in
    parameters:
      mode: [batch, group]
      kernel_mask: [nmask, mask, mc, mg]
      kernel_bias: [nbias, bias, alibi]
      pagedkv: [true, false]
      slot: {min: 0, max: 3}
    constraints:
      - fits_masks
      - slot < len(variants)
      - not (is_fp8 and pagedkv)
    let:
      kernel_lse: true
      block_m: 128 if is_fp8 else 32 if hdim == 32 else 64
      warp_tile: (32, 32, 32) if is_fp8 else (16, 16, 16)
      variants: >-
        [('qr', 'col', (0, 0, 0, 0))] if is_fp8 else
        [('qr', 'row', (0, 1, 0, 0)), ('qr', 'col', (0, 1, 0, 0)),
         ('qr', 'row', (1, 1, 1, 1)), ('qr', 'col', (1, 1, 1, 1))]
      fits_receipt: receipt not in (2, 200) or suits_users
      kernel_name: >-
        join(['fmha_fwd_splitkv', hdim_token, dtype, mode, tile_token, pipeline, v_token,
              pads_token, kernel_bias, kernel_mask, lse_token, squant_token,
              'pagedkv' if pagedkv else 'npagedkv'], '_')
      prefix: "'fmha_fwd_splitkv'"
      key: >-
        'ksweep::SplitKey<ksweep::KeyForms<' + join([hdim, dtype_tag, is_group, join(block_tile, ', '), is_row_major,
        pipeline_value, mask_class, bias_value, kernel_lse, is_fp8, pagedkv, join(pads, ', ')], ', ')
        + '>>'

let:
  arguments_type: "'fmha_fwd_splitkv_args'"
  # A combine kernel's key, before and after its LSE flag.
  combine_key_start: >-
    'fmha_fwd_splitkv_combine_traits_<' + join([hdim, dtype_tag, is_group, 32, ''], ', ')
  combine_key_end: join(['', is_fp8, pad_s, pad_dv], ', ') + '>'

dispatch:
  file: fmha_fwd_splitkv_api.cpp
  head: splitkv_api.cpp.in
  row: |2
            if (t.is_group_mode == ${is_group} && t.is_v_rowmajor == ${is_row_major} &&
                ${mask_test} && ${bias_test} &&
                t.do_fp8_static_quant == ${is_fp8} &&
                (a.block_table_ptr != nullptr) == ${pagedkv}${size_tests}) {
                using Main = ${key};
                if (t.has_lse)
    %if is_fp8
                    return -1;
    %else
                    return run<Main, ${combine_key_start}true${combine_key_end}>(s, a);
    %end
                return run<Main, ${combine_key_start}false${combine_key_end}>(s, a);
            }
