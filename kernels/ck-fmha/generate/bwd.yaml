receipts: [2, 3, 4, 300, 400]
masks: [simplified, generic]

parameters:
  dtype: [fp16, bf16]
  mode: [batch, group]
let:
  header: "'fmha_bwd.hpp'"
  arguments_type: "'fmha_bwd_args'"
  dtype_tag: "'FmhaBwd' + dtype_word"
  pad_s: padded_s
  pad_sk: false
  pad_d: false
  pad_dv: false
  fits_mode: pad_s or not is_group
  fits_receipt: suits_mode
  suits_mode: lookup([(300, not is_group), (400, is_group)], receipt, True)
  deterministic_token: "'deterministic' if deterministic else 'ndeterministic'"

  # (bm0, bn0, bk0 to bk4, hdim_q, hdim_v)
  block_tile: >-
    (block_m, 64 if hdim == 256 else 128, hdim, block_m, hdim, block_m, 64 if hdim == 32 else 32,
     hdim, hdim)
  block_m: 32 if hdim <= 64 else 16

  # The keys of the two small kernels, before and after their own pad of seqlen_q.
  dot_key_start: "'fmha_bwd_dot_do_o_traits_<' + join([hdim, dtype_tag, is_group, ''], ', ')"
  dot_key_end: "', ' + str(pad_dv) + '>'"
  convert_key_start: >-
    'ksweep::ConvertKey<ksweep::ConvertKeyForms<' + join([hdim, dtype_tag, is_group, ''], ', ')
  convert_key_end: join(['', pad_d, deterministic], ', ') + '>>'

kernels:
  - source: dot_do_o.cpp.in
    parameters:
      padded_s: [true, false]
      padded_dv: [true, false]
    let:
      pad_dv: padded_dv
      kernel_name: join(['fmha_bwd_dot_do_o', hdim_token, dtype, mode, 'o2', pads_token], '_')
      prefix: "'fmha_bwd_dot_do_o'"
      key: dot_key_start + str(pad_s) + dot_key_end

  - source: convert_dq.cpp.in
    parameters:
      padded_s: [true, false]
      padded_d: [true, false]
      deterministic: [true, false]
    let:
      pad_d: padded_d
      kernel_name: >-
        join(['fmha_bwd_convert_dq', hdim_token, dtype, 'b64x' + str(block_tile[1]), mode, 'o2',
              pads_token, deterministic_token], '_')
      prefix: "'fmha_bwd_convert_dq'"
      key: convert_key_start + str(pad_s) + convert_key_end

  - source: bwd.cpp.in
    parameters:
      kernel_mask: [nmask, mask, mc, mg]
      kernel_bias: [nbias, bias, alibi]
      dbias: [true, false]
      dropout: [ndropout, dropout_wg16, dropout_wg16_storerandval]
      padded_s: [true, false]
      padded_sk: [true, false]
      padded_d: [true, false]
      padded_dv: [true, false]
      deterministic: [true, false]
    constraints:
      - fits_masks
      - kernel_bias == 'bias' or not dbias
    let:
      pad_sk: padded_sk
      pad_d: padded_d
      pad_dv: padded_dv
      has_dropout: dropout != 'ndropout'
      stores_random: dropout == 'dropout_wg16_storerandval'
      is_iglp: not (pad_d or pad_dv)
      fits_mode: (pad_s and pad_sk) or not is_group
      fits_receipt: >-
        receipt not in (2, 3, 4, 300, 400) or (suits_mode and pad_d == pad_dv and lookup([
          (2, kernel_bias != 'bias' and not stores_random),
          (3, kernel_bias != 'bias' and not deterministic),
          (4, kernel_bias != 'alibi' and not stores_random and not deterministic)],
          receipt, not stores_random))
      dq_warps: (2, 2, 1) if hdim == 32 else (1, 4, 1)
      kernel_name: >-
        join(['fmha_bwd', hdim_token, dtype, mode, 'b' + join(block_tile, 'x'), 'r1x4x1_r4x1x1',
              'r' + join(dq_warps, 'x'), 'w16x16x32_w16x16x16_o1',
              'kr_ktr_vr_iglp' if is_iglp else 'kr_ktr_vr', pads_token, kernel_bias,
              'dbias' if dbias else 'ndbias', kernel_mask, dropout, deterministic_token], '_')
      pipeline_value: "'ck_tile::BlockFmhaBwdPipelineEnum::KRKTRVR' + ('_IGLP' if is_iglp else '')"
      dropout_class: >-
        'ck_tile::BlockDropoutBwd<' + join([has_dropout, not has_dropout, stores_random], ', ') + '>'
      prefix: "'fmha_bwd_dq_dk_dv'"
      key: >-
        'ksweep::BwdKey<ksweep::BwdKeyForms<' + join([hdim, dtype_tag, is_group, pipeline_value, mask_class,
        dropout_class, bias_value, dbias, join(pads, ', '), deterministic], ', ') + '>>'
      # Here a padded kernel takes only the lengths that need it.
      size_tests: >-
        ('' if is_group else
         ' && a.seqlen_q % ' + str(block_tile[0]) + (' != 0' if pad_s else ' == 0')
         + ' && a.seqlen_k % ' + str(block_tile[1]) + (' != 0' if pad_sk else ' == 0'))
        + ' && a.hdim_q % ' + str(hdim) + (' != 0' if pad_d else ' == 0')
        + ' && a.hdim_v % ' + str(hdim) + (' != 0' if pad_dv else ' == 0')

dispatch:
  file: fmha_bwd_api.cpp
  head: bwd_api.cpp.in
  row: |2
            if (t.is_group_mode == ${is_group} && ${mask_test} && ${bias_test} &&
                t.has_dbias == ${dbias} && t.has_dropout == ${has_dropout} &&
    %if has_dropout
                t.is_store_randval == ${stores_random} &&
    %end
                t.is_deterministic == ${deterministic}${size_tests}) {
                using Main = ${key};
    %if not pad_s
                if (a.seqlen_q % 64 == 0)
                    return run<${dot_key_start}false${dot_key_end}, Main, ${convert_key_start}false${convert_key_end}>(s, a);
    %end
                return run<${dot_key_start}true${dot_key_end}, Main, ${convert_key_start}true${convert_key_end}>(s, a);
            }
