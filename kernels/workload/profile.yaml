# What `ksweep profile` and `ksweep extract` know of kernels, operators and GPUs.
# docs/profiles.md describes each section.

# A name is cut into lower-case words, at each character that is no letter and where the case
# changes, with "_" around each: "LayerNorm2d" is "_layer_norm_d_". The first class with a part in
# that text wins, so "_mm_" is a whole word and "gemm" any part of one. A list of parts needs
# them all.
classes:
  - matmul: [_cijk_, _nvjet_]
  - transfer: [_amd_rocclr_copy_, _amd_rocclr_fill_, _memcpy_dto_, _memcpy_hto_, _memcpy_pto_,
               _memset_device_, _memset_unknown_]
  - overhead: [_activity_buffer_request_, _command_buffer_full_, _buffer_flush_]
  - collective: [nccl, rccl, _all_reduce_, allreduce, _all_gather_, allgather, _reduce_scatter_,
                 _all_to_all_, alltoall, _cross_device_reduce_, _record_param_comms_]
  - convolution: [_conv_, convol, _implicit_gemm_, _igemm_fwd_, _igemm_bwd_, _igemm_wrw_,
                  winograd, _wgrad_, _dgrad_]
  - backward: [backward, _bwd_, _bprop_]
  - kv_cache: [_reshape_and_cache_, _store_kvcache_]
  # torch.compile names a kernel for every operator that lent it some work, as in
  # triton_poi_fused_addmm_gelu. Only its templates (_tem_) hold a product or an attention.
  - rotary_embedding: [[_triton_poi_, _cat_, _mul_, _neg_]]
  - activation: [[_triton_poi_, gelu], [_triton_poi_, silu]]
  - elementwise: [_triton_poi_]
  - rmsnorm: [[_triton_, _fused_, _mean_, _pow_, _rsqrt_], [_triton_, _fused_rms_norm_]]
  - layernorm: [[_triton_, _fused_, _native_layer_norm_]]
  - cross_entropy: [[_triton_, _fused_, _nll_loss_]]
  - softmax: [[_triton_red_, softmax], [_triton_per_, softmax]]
  - reduce: &compiled [_triton_red_, _triton_per_]
  - flash_attention: [_flash_, fmha, attention, _attn_, _sdpa_]
  - matmul: [gemm, gemv, matmul, _mat_mul_, _mul_mat_, cublas, _mm_, _bmm_, _addmm_, _baddbmm_,
             _aten_linear_]
  - softmax: [softmax, _soft_max_]
  - layernorm: [layernorm, _layer_norm_]
  - rmsnorm: [rmsnorm, _rms_norm_]
  - fused_mlp: [_mlp_]
  - activation: [gelu, silu, swiglu, _act_and_mul_]
  - cross_entropy: [_cross_entropy_, _nll_]
  - rotary_embedding: [rotary, _rope_, _ro_pe_]
  - reduce: [reduce, _aten_sum_, _aten_mean_]

types:
  matmul:
    family: gemm
    dims: {m: [M], n: [N], k: [K]}
    more_dims: {batch: 1}
    options: {layout: "'rcr'"}
    flops: 2.0 * batch * m * n * k
    bytes: 1.0 * batch * (m * k + k * n + m * n) * e
    bound: compute-bound
    potential: 2-3x
    # atol and rtol, for a family that states none. An output's rms is sqrt(k) / 3; the last term is
    # for matrix cores, which truncate their sums.
    tolerances:
      bf16: &in_bf16 [sqrt(k) / 3 * (2 ** -8 + k / 2 ** 26), 2 ** -6]
      fp16: [sqrt(k) / 3 * (2 ** -11 + k / 2 ** 26), 2 ** -9]
      fp32: [sqrt(k) / 3 * (2 + sqrt(k)) / 2 ** 20, 2 ** -18]
      fp8_e4m3: *in_bf16
      fp8_e5m2: *in_bf16
      fp8_e4m3fnuz: *in_bf16
      fp8_e5m2fnuz: *in_bf16
  flash_attention:
    family: attention
    dims: {batch: [batch, B], heads: [heads, H], seq_len: [seq_len, N, S], head_dim: [head_dim, D]}
    more_dims: {kv_heads: heads, kv_len: seq_len, v_dim: head_dim}
    options: {causal: 'False', layout: "'bhsd'"}
    flops: >-
      2.0 * batch * heads * (head_dim + v_dim)
      * (min(seq_len, kv_len) * (kv_len - min(seq_len, kv_len) / 2) if causal else seq_len * kv_len)
    bytes: 1.0 * batch * (heads * seq_len + kv_heads * kv_len) * (head_dim + v_dim) * e
    bound: compute-bound
    potential: 2-4x
  layernorm:
    family: layernorm
    dims: {batch: [batch, M, rows], dim: [dim, N, cols]}
    flops: 8.0 * batch * dim
    bytes: (2.0 * batch * dim + 2 * dim) * e
    bound: memory-bound
    potential: 1.5-3x
  softmax:
    family: softmax
    dims: {rows: [rows, M], cols: [cols, N]}
    options: {layout: "'r'"}
    flops: 5.0 * rows * cols
    bytes: 2.0 * rows * cols * e
    bound: memory-bound
    potential: 1.5-3x
  cross_entropy:
    family: cross_entropy
    dims: {batch: [batch], vocab: [vocab]}
    flops: 4.0 * batch * vocab
    bytes: (1.0 * batch * vocab + batch) * e
    bound: memory-bound
    potential: 1.5-2x
  fused_mlp:
    family: fused_mlp
    dims: {batch: [batch, M], dim: [dim, K], hidden: [hidden, N]}
    flops: 6.0 * batch * dim * hidden
    bytes: (2.0 * batch * dim + 3 * hidden * dim) * e
    bound: memory-bound
    potential: 2-3x
  rmsnorm:
    family: rmsnorm
    dims: {m: [M], n: [N]}
    flops: 6.0 * m * n
    bytes: (2.0 * m * n + n) * e
    bound: memory-bound
    potential: 1.5-3x
  reduce:
    family: reduce
    dims: {m: [M], n: [N]}
    options: {layout: "'r'", op: "'sum'"}
    flops: 1.0 * m * n
    bytes: (1.0 * m * n + m) * e
    bound: memory-bound
    potential: 1.5-2x
  rotary_embedding:
    family: rotary_embedding
    dims: {batch: [batch, B], heads: [heads, H], seq_len: [seq_len, N, S], head_dim: [head_dim, D]}
    options: {pairing: "'half'"}
    flops: 6.0 * batch * heads * seq_len * head_dim
    bytes: (2.0 * batch * heads + 1) * seq_len * head_dim * e
    bound: memory-bound
    potential: 1.5-2x

# `dims`, `strides`, `sizes` (elements) and `scalars` have an item for each argument. `typed` is the
# argument that gives the element type (default 0); where it cannot be worked out, nothing is known.
# A rule is for the operators with its `names`, or for others of its type with one of its `parts`.
# A `whole` operator also gets the kernels of those that it calls.
operators:
  - names: ['aten::mm', 'aten::bmm', 'aten::_scaled_mm', 'aten::_int_mm']
    type: matmul
    let: {a: 0}
    shape: &product
      m: dims[a][-2]
      n: dims[a + 1][-1]
      k: dims[a][-1]
      batch: dims[a][0] if len(dims[a]) == 3 else 1
      layout: >-
        ('r' if strides[a][-1] == 1 else 'c') + ('r' if strides[a + 1][-1] == 1 else 'c') + 'r'
  - names: ['aten::addmm', 'aten::addmm_', 'aten::baddbmm', 'aten::_addmm_activation']
    type: matmul
    let: {a: 1}
    typed: 1
    shape: *product
  # Experts share out the rows of the first operand; the trace has only their average.
  - names: ['aten::_grouped_mm', 'aten::_scaled_grouped_mm']
    type: matmul
    let: {a: 0}
    typed: lookup([(3, 0)], len(dims[1]))
    shape:
      <<: *product
      m: dims[0][1] if len(dims[0]) == 3 else cdiv(dims[0][0], dims[1][0])
      batch: dims[1][0]
  - names: ['aten::linear']
    type: matmul
    shape: {m: 'sizes[0] // dims[1][1]', n: 'dims[1][0]', k: 'dims[1][1]'}

  # `h` and `s` are the axes of heads and tokens. Packed batches have three axes, and no shape.
  # The family's causal mask ends in the last key, as FlashAttention's does. The other operators'
  # starts from the first, so that no query sees the keys past seq_len.
  - names: ['aten::_flash_attention_forward']
    type: flash_attention
    let: {h: 2, s: 1, mask: 8, from_first_key: "[]"}
    shape: &attention
      batch: dims[0][0]
      heads: dims[0][h]
      seq_len: dims[0][s]
      head_dim: dims[0][3]
      kv_heads: dims[1][h]
      kv_len: >-
        min(dims[0][s], dims[1][s]) if len(scalars) > mask and scalars[mask] in from_first_key
        else dims[1][s]
      v_dim: dims[2][3]
      causal: scalars[mask] > 0
      layout: "'bshd' if dims[1][h] > 1 and strides[1][h] < strides[1][s] else 'bhsd'"
  - names: ['aten::_efficient_attention_forward']
    type: flash_attention
    let: {h: 2, s: 1, mask: 9, from_first_key: "[1]"}
    shape: *attention
  - names: ['aten::_cudnn_attention_forward']
    type: flash_attention
    let: {h: 1, s: 2, mask: 10, from_first_key: "[1]"}
    shape: *attention
  - names: ['aten::_scaled_dot_product_flash_attention']
    type: flash_attention
    let: {h: 1, s: 2, mask: 4, from_first_key: "[1]"}
    shape: *attention
  - names: ['aten::scaled_dot_product_attention']
    type: flash_attention
    let: {h: 1, s: 2, mask: 5, from_first_key: "[1]"}
    shape: *attention
  - names:
      - aten::_scaled_dot_product_cudnn_attention
      - aten::_scaled_dot_product_efficient_attention
    type: flash_attention
    let: {h: 1, s: 2, mask: 6, from_first_key: "[1]"}
    shape: *attention

  - names: ['aten::native_layer_norm', 'aten::layer_norm']
    type: layernorm
    let: &normalized
      width: sizes[2] if dims[2] else lookup([(1, scalars[1][0])], len(scalars[1]))
    shape: {batch: 'sizes[0] // width', dim: width}
  - names: ['aten::_fused_rms_norm', 'aten::rms_norm']
    type: rmsnorm
    whole: true
    let: *normalized
    shape: {m: 'sizes[0] // width', n: width}
  - names: ['aten::_softmax', 'aten::_log_softmax']
    type: softmax
    let: {axis: 'scalars[1] % len(dims[0])'}
    shape:
      rows: sizes[0] // dims[0][axis]
      cols: dims[0][axis]
      layout: "'r' if axis == len(dims[0]) - 1 else 'c'"
  - names: ['aten::nll_loss_forward', 'aten::cross_entropy_loss']
    type: cross_entropy
    shape: {batch: 'sizes[0] // dims[0][1]', vocab: 'dims[0][1]'}
  - names: ['aten::sum']
    type: reduce
    let: &reduced
      axes: '[axis % len(dims[0]) for axis in scalars[1]] if len(dims) > 2 else []'
      sides: '[dims[0][axis] for axis in axes] + [1, 1]'
      length: lookup([(True, sides[0] * sides[1] * sides[2])], len(axes) <= 3) if axes else sizes[0]
    shape: &reduction
      m: sizes[0] // length
      n: length
      layout: "'r' if not axes or min(axes) + len(axes) == len(dims[0]) else 'c'"
  - {names: ['aten::mean'], type: reduce, let: *reduced, shape: {<<: *reduction, op: "'mean'"}}
  - {names: ['aten::amax'], type: reduce, let: *reduced, shape: {<<: *reduction, op: "'max'"}}
  - {names: ['aten::amin'], type: reduce, let: *reduced, shape: {<<: *reduction, op: "'min'"}}

  # A reduction of torch.compile ends with its rows and their length. Its buffers come before those,
  # outputs last.
  - {parts: *compiled, type: rmsnorm, shape: {m: 'scalars[-2]', n: 'scalars[-1]'},
     typed: &buffer 'max([i for i in range(len(dims))
       if dims[i] and dims[i][-1] == scalars[-1] and sizes[i] == scalars[-2] * scalars[-1]])'}
  - {parts: *compiled, type: layernorm, shape: {batch: 'scalars[-2]', dim: 'scalars[-1]'},
     typed: *buffer}
  - {parts: *compiled, type: softmax, shape: {rows: 'scalars[-2]', cols: 'scalars[-1]'},
     typed: *buffer}
  - {parts: *compiled, type: reduce, shape: {m: 'scalars[-2]', n: 'scalars[-1]'}, typed: *buffer}
  - parts: *compiled
    type: cross_entropy
    let:
      x: max([i for i in range(len(dims)) if len(dims[i]) == 2 and dims[i][1] > 1
        and [dims[i][0]] in dims])
    typed: x
    shape: {batch: 'dims[x][0]', vocab: 'dims[x][1]'}

  # Custom operators order their arguments as they like. A norm's input is as wide as its weight.
  - parts: &any [_]
    type: rmsnorm
    whole: true
    let: &weighted
      x: max([i for i in range(len(dims)) if len(dims[i]) > 1 and [dims[i][-1]] in dims])
    typed: x
    shape: {m: 'sizes[x] // dims[x][-1]', n: 'dims[x][-1]'}
  - parts: *any
    type: layernorm
    whole: true
    let: *weighted
    typed: x
    shape: {batch: 'sizes[x] // dims[x][-1]', dim: 'dims[x][-1]'}

  # vLLM's and SGLang's: positions, query, key, the head's size, the angles and is_neox.
  - names: ['_C::rotary_embedding', 'sgl_kernel::rotary_embedding']
    type: rotary_embedding
    typed: 1
    shape:
      batch: 1
      heads: (sizes[1] + (sizes[2] if dims[2] else 0)) // (sizes[0] * scalars[3])
      seq_len: sizes[0]
      head_dim: scalars[3]
      pairing: "'half' if scalars[5] else 'interleaved'"
  # Otherwise x is the largest tensor of four axes, and a table of angles shows the tokens' axis.
  # A custom operator that takes (q, k, cos, sin) turns the heads of both.
  - parts: [_triton_poi_]
    type: rotary_embedding
    let: &turned
      most: max([sizes[i] for i in range(len(dims)) if len(dims[i]) == 4])
      x: max([i for i in range(len(dims)) if len(dims[i]) == 4 and sizes[i] == most])
      s: >-
        max([axis for axis in (1, 2) if [i for i in range(len(dims))
        if dims[x][axis] in dims[i] and 2 * sizes[i] / (dims[x][axis] * dims[x][3])
        in (1, 2, dims[x][0], 2 * dims[x][0])]])
    typed: x
    shape: &rotary
      {batch: 'dims[x][0]', heads: 'dims[x][3 - s]', seq_len: 'dims[x][s]', head_dim: 'dims[x][3]'}
  - parts: *any
    type: rotary_embedding
    whole: true
    let: *turned
    typed: x
    shape:
      <<: *rotary
      heads: >-
        dims[0][3 - s] + dims[1][3 - s] if len(dims) > 3 and len(dims[3]) > 1 and len(dims[1]) == 4
        else dims[x][3 - s]

  # An MLP's input comes first. Its down weight is [dim, hidden], and the others are two of
  # [hidden, dim] or one of twice the rows.
  - parts: *any
    type: fused_mlp
    whole: true
    let:
      width: dims[0][-1]
      weights: '[dims[i] for i in range(1, len(dims)) if len(dims[i]) == 2]'
    shape:
      batch: sizes[0] // width
      dim: width
      hidden: >-
        max([down[1] for down in weights if down[0] == width and ([2 * down[1], width] in weights
        or len([w for w in weights if w == [down[1], width]]) >= (3 if down[1] == width else 2))])

# Dense 16-bit TFLOP/s and GB/s. The first key that stands in the device's name as a whole wins.
gpus:
  H100 80GB HBM3: [989.5, 3352]
  H100 SXM: [989.5, 3352]
  H100 PCIe: [756, 2039]
  H200 NVL: []
  H200: [989.5, 4800]
  A100 SXM4 40GB: [312, 1555]
  A100 PCIE 40GB: [312, 1555]
  A100 80GB PCIe: [312, 1935]
  A100: [312, 2039]
  L40S: [362.05, 864]
  L4: [121, 300]
  A10: [125, 600]
  RTX 4090: [330, 1008]
  RTX 4080: [305, 716.8]
  RTX 3090: [142, 936.2]
  RTX 3080: [119.5, 760.3]
  MI250X: [191.5, 1600]  # one of its two dies, which is what a trace calls a device
  MI300X: [1307.4, 5300]
  MI325X: [1307.4, 6000]
  MI350X: [2300, 8000]
  MI355X: [2517, 8000]

# AutoKernel's spelling, for the report's `dtype`.
dtypes: {fp16: float16, bf16: bfloat16, fp32: float32, fp64: float64}
