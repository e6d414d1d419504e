receipts: [2]

kernels:
  - source: appendkv.cpp.in
    parameters:
      layout: [row, col]
      pagedkv: [true, false]
      rope: [none, inter, half]
      padded: [false, true]
    constraints:
      - not is_fp8 or (layout, pagedkv, rope, padded) == ('col', False, 'none', True)
    let:
      is_group: false
      is_async: false
      v_layout: layout
      pad_s: padded
      pad_sk: true
      pad_d: padded or rope != 'none'
      pad_dv: padded
      block_tile: (64, 64, hdim, hdim)
      fits_receipt: receipt != 2 or (is_row_major and not is_fp8)
      kernel_name: >-
        join(['fmha_fwd_appendkv', hdim_token, dtype, 'b' + join(block_tile, 'x'), v_token,
              pads_token], '_')
        + ('' if rope == 'none' else '_' + rope) + ('_pagedkv' if pagedkv else '')
      rope_words: >-
        lookup([('none', ('none', 'NONE')), ('inter', ('interleaved', 'INTERLEAVED')),
                ('half', ('half_rotated', 'HALF_ROTATED'))], rope)
      rope_value: "'ck_tile::RotaryEmbeddingEnum::' + rope_words[1]"
      prefix: "'fmha_fwd_appendkv'"
      arguments_type: "'fmha_fwd_appendkv_args'"
      key: >-
        'fmha_fwd_appendkv_traits_<' + join([hdim, dtype_tag, join(block_tile, ', '), is_row_major,
        join(pads, ', '), rope_value, pagedkv], ', ') + '>'

dispatch:
  file: fmha_fwd_appendkv_api.cpp
  head: appendkv_api.cpp.in
  row: |2
            if (t.is_v_rowmajor == ${is_row_major} && t.rope_type == rope_enum::${rope_words[0]} &&
                (a.block_table_ptr != nullptr) == ${pagedkv}${size_tests})
                return fmha_fwd_appendkv_<${key}>(s, a);
