# What the APIs share. Each has a file of its name, with:
#   receipts  those that change its set of kernels
#   masks     the values of --mask, if it looks at them
#   kernels   its kinds of kernel in list order, which is also that of a filter's `@` parts. Each is
#             laid over this file and ../family.yaml, and gives `kernel_name`, `key` and a `source`.
#   dispatch  its API file: a `head`, then a `row` for each kernel of the last kind
apis: [fwd, fwd_splitkv, fwd_appendkv, bwd]

parameters:
  dtype: [fp16, bf16, fp8]
  hdim: [32, 64, 128, 256]
constraints:
  - not (is_fp8 and hdim == 32)
  - fits_mode
  - fits_receipt
let:
  # For the kinds that walk `variants` with the parameter `slot`.
  variant: variants[slot]
  pipeline: variant[0]
  v_layout: variant[1]
  pad_s: variant[2][0] == 1
  pad_sk: variant[2][1] == 1
  pad_d: variant[2][2] == 1
  pad_dv: variant[2][3] == 1

  header: "'fmha_fwd.hpp'"
  dtype_tag: "'FmhaFwd' + dtype_word"
  dtype_word: lookup([('fp16', 'Fp16'), ('bf16', 'Bf16'), ('fp8', 'Fp8')], dtype)
  pipeline_value: "'ck_tile::BlockFmhaPipelineEnum::QRKSVS' + ('_ASYNC' if is_async else '')"
  mask_test: >-
    lookup([('nmask', 't.mask_type == mask_enum::no_mask'),
            ('mask', 't.mask_type != mask_enum::no_mask'),
            ('mc', '(t.mask_type == mask_enum::mask_top_left || '
                   + 't.mask_type == mask_enum::mask_bottom_right)'),
            ('mg', 't.mask_type == mask_enum::window_generic')], kernel_mask)
  bias_test: >-
    't.bias_type == bias_enum::'
    + lookup([('nbias', 'no_bias'), ('bias', 'elementwise_bias'), ('alibi', 'alibi')], kernel_bias)
  # Asynchronous loads are padded only where they must be.
  sk_test: >-
    '' if is_group else
    ' && (a.seqlen_k == 0 || a.seqlen_k % ' + str(block_tile[1]) + ' != 0)' if is_async and pad_sk
    else ' && a.seqlen_k != 0' if is_async else ''
  size_tests: >-
    (' && a.seqlen_q % ' + str(step_s) + ' == 0' if step_s > 1 else '')
    + (' && a.seqlen_k % ' + str(step_sk) + ' == 0' if step_sk > 1 else '') + sk_test
    + (' && a.hdim_q % ' + str(step_d) + ' == 0' if step_d > 1 else '')
    + (' && a.hdim_v % ' + str(step_dv) + ' == 0' if step_dv > 1 else '')

# Rows with the same `open` stand together. Once inside, no larger head dimension is tried.
dispatch:
  open: |2
        if (t.data_type == "${dtype}" && t.hdim_q <= ${hdim} && t.hdim_v <= ${hdim}) {
  close: |2
            return -1;
        }
  tail: |2
        return -1;
    }
