name: ck-fmha
description: Composable Kernel's forward attention, O = softmax(Q K^T / sqrt(hdim_q) + bias) V

options:
  dtype: [fp16, bf16]
  v_layout: [row, col]
  masks: [simplified, generic]
  filter: {default: '*'}
  receipt: {default: 0}
dims: [batch, heads_q, heads_k, seqlen_q, seqlen_k, hdim_q, hdim_v,
       mask, window_left, window_right, bias, lse]
shape_defaults: {mask: none, window_left: -1, window_right: 0, bias: none, lse: false}

# CK's list of forward kernels. `ksweep ck-fmha` lays generate/*.yaml over this part of the file.
let:
  is_fp8: dtype == 'fp8'
  is_group: mode == 'group'
  is_row_major: v_layout == 'row'
  is_async: pipeline == 'qr_async'
  has_mask: kernel_mask != 'nmask'
  pads: (pad_s, pad_sk, pad_d, pad_dv)
  has_dropout: false

  # The block tile is (bm0, bn0, bk0, bn1, bk1, bk0max). Both GEMMs have the same warps.
  block_tile: (block_m, 64 if hdim <= 64 else 128, 16 if hdim == 32 else 32, hdim, 32, hdim)
  block_m: 128
  warps: (2 if hdim == 32 or (is_fp8 and hdim == 64) else 4, 1, 1)
  warp_tile: (32, 32, 32 if is_fp8 else 16)

  # (pipeline, V's layout, pads), in the order in which dispatch tries them.
  variants: >-
    [('qr', 'col', (0, 0, 0, 0))] if is_fp8 else
    [('qr', 'row', (0, 0, 0, 0)), ('qr', 'col', (0, 0, 0, 0)),
     ('qr', 'row', (1, 1, 1, 1)), ('qr', 'col', (1, 1, 1, 1))] if hdim == 256 else
    [('qr', 'row', (0, 0, 0, 0)), ('qr', 'row', (1, 1, 1, 1)),
     ('qr', 'col', (0, 0, 0, 0)), ('qr', 'col', (1, 1, 1, 1))] if kernel_bias == 'bias' else
    [('qr_async', 'row', (1, 0, 1, 1)), ('qr_async', 'row', (1, 1, 1, 1)),
     ('qr_async', 'col', (1, 0, 1, 1)), ('qr_async', 'col', (1, 1, 1, 1)),
     ('qr', 'row', (1, 1, 1, 1)), ('qr', 'col', (1, 0, 1, 1))]
  is_extra: not (is_fp8 or hdim == 256 or kernel_bias == 'bias' or is_async)

  fits_mode: not is_group or (pad_s and pad_sk)
  fits_masks: >-
    kernel_mask in (('nmask', 'mc', 'mg') if masks == 'generic' else ('nmask', 'mask'))
  suits_users: >-
    lookup([(2, kernel_bias != 'bias'), (3, kernel_bias != 'bias'), (4, kernel_bias != 'alibi'),
            (100, not is_group), (200, is_group)], receipt) and is_row_major and not is_fp8
  fits_receipt: >-
    receipt == 1 or (not is_extra and (receipt not in (2, 3, 4, 100, 200) or suits_users))

  # The lengths that a kernel takes are the multiples of these.
  step_s: 1 if pad_s else block_tile[0]
  step_sk: 1 if pad_sk else block_tile[1]
  step_d: 8 if is_async else 1 if pad_d else hdim
  step_dv: 8 if is_async else 1 if pad_dv else hdim

  pads_token: >-
    'p' + ('s' if pad_s else '') + ('sk' if pad_sk else '') + ('d' if pad_d else '')
    + ('dv' if pad_dv else '') if True in pads else 'npad'
  tile_token: >-
    join(['b' + join(block_tile, 'x'), 'r' + join(warps, 'x'), 'r' + join(warps, 'x'),
          'w' + join(warp_tile, 'x'), 'w' + join(warp_tile, 'x')], '_')
  hdim_token: "'d' + str(hdim)"
  v_token: "'vr' if is_row_major else 'vc'"
  lse_token: "'lse' if kernel_lse else 'nlse'"
  squant_token: "'squant' if is_fp8 else 'nsquant'"
  kernel_name: >-
    join(['fmha_fwd', hdim_token, dtype, mode, tile_token, pipeline, v_token, pads_token,
          kernel_bias, kernel_mask, lse_token, 'dropout' if has_dropout else 'ndropout',
          squant_token], '_')

  simplified_mask: "'ck_tile::SimplifiedGenericAttentionMask<' + str(has_mask) + '>'"
  gemm_shape: >-
    'ck_tile::sequence<' + join(warps, ', ') + '>, ck_tile::sequence<' + join(warp_tile, ', ') + '>'

macros:
  shape_type: >-
    'ck_tile::TileFmhaShape<ck_tile::sequence<' + join(block_tile, ', ') + '>, '
    + join([gemm_shape, gemm_shape, 'true' if is_row_major else 'false'], ', ') + '>'
  mask_class: >-
    lookup([('nmask', 'ck_tile::GenericAttentionMask<false>'),
            ('mc', 'ck_tile::GenericAttentionMask<true, false>'),
            ('mg', 'ck_tile::GenericAttentionMask<true, true>')], kernel_mask)
    if masks == 'generic' else simplified_mask
  bias_value: >-
    'ck_tile::BlockAttentionBiasEnum::'
    + lookup([('nbias', 'NO_BIAS'), ('bias', 'ELEMENTWISE_BIAS'), ('alibi', 'ALIBI')], kernel_bias)
  pipeline_template: "'ck_tile::BlockFmhaPipelineQRKSVS' + ('Async' if is_async else '')"

hip:
  artifact: library
  prelude: prelude.hpp
  source: instance.hip
  entry: attention
  instance_name: kernel_name
  reference: {entry: attention_reference, source: reference.hip}
  # As CK builds its example, which also inlines everything. Some versions need the last.
  flags: [-std=c++20, -DCK_TILE_FMHA_FWD_FAST_EXP2=1, -fgpu-flush-denormals-to-zero,
          -fgpu-inline-threshold=1000000, -Wno-invalid-constexpr]
  parameters:
    hdim: [32, 64, 128, 256]
    mode: [batch, group]
    kernel_mask: [nmask, mask, mc, mg]
    kernel_bias: [nbias, bias, alibi]
    kernel_lse: [true, false]
    pipeline: [qr, qr_async]
    pad_s: [false, true]
    pad_sk: [false, true]
    pad_d: [false, true]
    pad_dv: [false, true]
  macros:
    dtype_is_bf16: dtype == 'bf16'
    dtype_is_fp16: dtype == 'fp16'
    v_is_row_major: is_row_major
    mode_is_group: is_group
  let:
    mask_code: lookup([('none', 0), ('top_left', 1), ('bottom_right', 2)], mask)
    bias_code: lookup([('none', 0), ('elementwise', 1), ('alibi', 2)], bias)
    queries: batch * seqlen_q * heads_q
    keys: batch * seqlen_k * heads_k
    scores: queries * seqlen_k
    # Row i sees the keys from i + lower to before i + upper. Their number, over one head, is a sum
    # of triangles that corrects for what sticks out of the matrix.
    shift: seqlen_k - seqlen_q if mask == 'bottom_right' else 0
    upper: seqlen_k if mask == 'none' or window_right < 0 else shift + window_right + 1
    lower: -seqlen_q if mask == 'none' or window_left < 0 else shift - window_left
    visible: >-
      (max(upper + seqlen_q, 0) * (upper + seqlen_q - 1) - max(upper, 0) * (upper - 1)
       - max(upper + seqlen_q - seqlen_k, 0) * (upper + seqlen_q - seqlen_k - 1)
       + max(upper - seqlen_k, 0) * (upper - seqlen_k - 1)
       - max(lower + seqlen_q, 0) * (lower + seqlen_q - 1) + max(lower, 0) * (lower - 1)
       + max(lower + seqlen_q - seqlen_k, 0) * (lower + seqlen_q - seqlen_k - 1)) // 2
    unit_in_last_place: 2 ** -7 if dtype == 'bf16' else 2 ** -10
  constraints:
    - (pipeline, v_layout, pads) in variants
    - fits_mode and fits_masks and fits_receipt
    - fnmatch(kernel_name, str(filter) or '*')
    # Versions of CK disagree on where a group's bias begins.
    - not (is_group and kernel_bias == 'bias')
    # The kernel computes what the shape asks for.
    - has_mask == (mask != 'none')
    - kernel_mask != 'mc' or window_left < 0
    - kernel_bias == ('nbias', 'bias', 'alibi')[bias_code]
    - kernel_lse == lse
    # CK takes the sizes.
    - hdim_q <= hdim and hdim_v <= hdim
    - seqlen_q % step_s == 0 and seqlen_k % step_sk == 0
    - hdim_q % step_d == 0 and hdim_v % step_dv == 0
    - heads_q % heads_k == 0
    - max(queries, keys) * max(hdim_q, hdim_v) < 2 ** 31
    - bias != 'elementwise' or scores // batch < 2 ** 31
  # Batch and group kernels can both read these layouts. Queries reach beyond 1, or else softmax
  # would be so flat that a kernel could drop keys unnoticed.
  arguments:
    - {name: o, type: dtype, shape: [batch, seqlen_q, heads_q, hdim_v], role: out}
    - name: log_sums
      type: fp32
      shape: [heads_q if lse else 1, batch * seqlen_q if lse else 1]
      role: inout
    - {name: q, type: dtype, shape: [batch, seqlen_q, heads_q, hdim_q], fill: {min: -8, max: 8}}
    - {name: k, type: dtype, shape: [batch, seqlen_k, heads_k, hdim_q]}
    - {name: v, type: dtype, shape: [keys * hdim_v]}
    - {name: biases, type: dtype, shape: [scores if bias == 'elementwise' else 1]}
    - {name: slopes, type: fp32, shape: [heads_q], fill: {value: 2 ** (-8 * (i + 1) / heads_q)}}
    - {name: starts_q, type: i32, shape: [batch + 1], fill: {value: i * seqlen_q}}
    - {name: starts_k, type: i32, shape: [batch + 1], fill: {value: i * seqlen_k}}
    - {name: batch, type: i32, value: batch}
    - {name: heads_q, type: i32, value: heads_q}
    - {name: heads_k, type: i32, value: heads_k}
    - {name: seqlen_q, type: i32, value: seqlen_q}
    - {name: seqlen_k, type: i32, value: seqlen_k}
    - {name: hdim_q, type: i32, value: hdim_q}
    - {name: hdim_v, type: i32, value: hdim_v}
    - {name: mask, type: i32, value: mask_code}
    - {name: window_left, type: i32, value: window_left}
    - {name: window_right, type: i32, value: window_right}
    - {name: bias, type: i32, value: bias_code}
    - {name: lse, type: i32, value: lse}
  flops: 2 * (hdim_q + hdim_v) * batch * heads_q * visible
  bytes: (queries + keys) * (hdim_q + hdim_v) * sizeof(dtype)
  # CK cuts each weight down to 16 bits before it sums values of up to 1, and the result after.
  tolerance: {rtol: 2 * unit_in_last_place, atol: unit_in_last_place}
