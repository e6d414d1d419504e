name: ck-gemm
description: Composable Kernel's tile GEMM, C[m, n] = A[m, k] B[k, n], with sums in fp32

# `ksweep ck-gemm` takes its rules from here too: all but the `hip` section.
options:
  dtype: [fp16, bf16, fp8, bf8]
  layout: [rcr, rrr, ccr, crr]  # A, B and C: row-major or column-major
dims: [m, n, k]

# In the order of CK's lists.
parameters:
  tile_m: [64, 128, 256]
  tile_n: [64, 128, 256]
  tile_k: [32, 64, 128]
  warp_m: [1, 2, 4]
  warp_n: [1, 2, 4]
  warp_k: [1]
  warp_tile_m: [16, 32]
  warp_tile_n: [16, 32]
  warp_tile_k: [16, 32]
  pipeline: [compv3, compv4, mem]
  epilogue: [cshuffle, default]
  scheduler: [intrawave, interwave]
  pad_m: [false]
  pad_n: [false]
  pad_k: [false]
  persistent: [false]
  k_block_per_cu: [1]

config_keys:
  tile_m: tile_config.tile_m
  tile_n: tile_config.tile_n
  tile_k: tile_config.tile_k
  warp_m: tile_config.warp_m
  warp_n: tile_config.warp_n
  warp_k: tile_config.warp_k
  warp_tile_m: tile_config.warp_tile_m
  warp_tile_n: tile_config.warp_tile_n
  warp_tile_k: tile_config.warp_tile_k
  pipeline: {key: trait_config.pipeline, words: [mem, compv3, compv4]}
  epilogue: {key: trait_config.epilogue, words: [cshuffle, default]}
  scheduler: {key: trait_config.scheduler, words: [intrawave, interwave, default]}
  pad_m: trait_config.pad_m
  pad_n: trait_config.pad_n
  pad_k: trait_config.pad_k
  persistent: {key: trait_config.persistent, optional: true}
  k_block_per_cu: {key: k_block_per_cu, optional: true, single: true, min: 1}

let:
  known_targets: ('gfx90a', 'gfx942', 'gfx950', 'gfx1201')
  is_rdna: arch == 'gfx1201'
  element_bytes: 1 if dtype in ('fp8', 'bf8') else 2
  a_k_major: layout[0] == 'r'  # its elements along k are neighbours in memory
  b_k_major: layout[1] == 'c'
  warps: warp_m * warp_n * warp_k
  warp_grid: (warp_m, warp_n, warp_k)
  warp_tile: (warp_tile_m, warp_tile_n, warp_tile_k)
  lds_bytes: (tile_m + tile_n) * tile_k * element_bytes

  warp_grids: >-
    [(2, 4, 1), (1, 8, 1), (8, 1, 1), (4, 2, 1)] if is_rdna else [(1, 4, 1), (2, 2, 1), (4, 1, 1)]
  warp_tiles: >-
    [(16, 16, 16)] if is_rdna else
    [(32, 32, 8), (16, 16, 16), (32, 32, 16), (16, 16, 32), (4, 64, 16), (64, 4, 16)]
    if element_bytes == 2 else
    [(32, 32, 16), (32, 32, 32)] if arch == 'gfx90a' else
    [(32, 32, 16), (32, 32, 32), (16, 16, 32), (16, 16, 64)] if arch == 'gfx942' else
    [(32, 32, 16), (32, 32, 32), (16, 16, 32), (16, 16, 64), (16, 16, 128), (32, 32, 64)]

  # Whole warps must cover an operand's tile with vector loads, along k and, unless it is k-major,
  # across k as well. CK counts 64 lanes here on every target.
  threads: 64 * warps
  wide: 16 // element_bytes
  narrow: 8 // element_bytes
  a_size: tile_m * tile_k
  a_run: tile_k if a_k_major else tile_m
  a_vector: >-
    wide if a_run % wide == 0 and a_size % (threads * wide) == 0 else
    narrow if a_run % narrow == 0 and a_size % (threads * narrow) == 0 else 1
  a_covered_along_k: >-
    tile_k % a_vector == 0 and
    (64 % (tile_k // a_vector) == 0 if a_size >= threads else tile_m % warps == 0)
  a_covered_across_k: >-
    tile_m % a_vector == 0 and
    (64 % (tile_m // a_vector) == 0 if a_size >= threads else tile_k % warps == 0)
  b_size: tile_n * tile_k
  b_run: tile_k if b_k_major else tile_n
  b_vector: >-
    wide if b_run % wide == 0 and b_size % (threads * wide) == 0 else
    narrow if b_run % narrow == 0 and b_size % (threads * narrow) == 0 else 1
  b_covered_along_k: >-
    tile_k % b_vector == 0 and
    (64 % (tile_k // b_vector) == 0 if b_size >= threads else tile_n % warps == 0)
  b_covered_across_k: >-
    tile_n % b_vector == 0 and
    (64 % (tile_n // b_vector) == 0 if b_size >= threads else tile_k % warps == 0)

  bool_text: ('False', 'True')
  tile_text: >-
    join((join((tile_m, tile_n, tile_k), 'x'), join(warp_grid, 'x'), join(warp_tile, 'x')), '_')
  trait_text: >-
    join((pipeline, epilogue, scheduler, bool_text[pad_m], bool_text[pad_n], bool_text[pad_k],
    bool_text[persistent]), '_')
  kernel_name: join(('gemm', dtype, layout, trait_text, tile_text), '_')
  list_line: join((kernel_name, tile_text, trait_text), '|')
instance_name: kernel_name
listing: {file: gemm_kernel_list.txt, count_file: gemm_kernel_count.txt, line: list_line}

constraints:
  - arch in known_targets
  - min(tile_m, tile_n, tile_k) > 0
  - warp_grid in warp_grids
  - warp_tile in warp_tiles
  - tile_m % (warp_m * warp_tile_m) == 0
  - tile_n % (warp_n * warp_tile_n) == 0
  - tile_k % (warp_k * warp_tile_k) == 0
  - lds_bytes * (2 if double_buffered else 1) <= max_shared_bytes
  - a_covered_along_k and (a_k_major or a_covered_across_k)
  - b_covered_along_k and (b_k_major or b_covered_across_k)
  - pipeline == 'mem' or scheduler != 'interwave'

# CK's names for the choices.
macros:
  ck_input: dtype + '_t'
  ck_output: ck_input if element_bytes == 2 else 'fp16_t'
  ck_a_layout: ('RowMajor' if a_k_major else 'ColumnMajor')
  ck_b_layout: ('ColumnMajor' if b_k_major else 'RowMajor')
  ck_pipeline: >-
    'GemmPipelineAgBgCr' +
    lookup([('mem', 'Mem'), ('compv3', 'CompV3'), ('compv4', 'CompV4')], pipeline)
  ck_base_pipeline: ('Base' + ck_pipeline)
  ck_scheduler: >-
    lookup([('intrawave', 'Intrawave'), ('interwave', 'Interwave'), ('default', 'Default')],
    scheduler)
  ck_epilogue: lookup([('cshuffle', 'CShuffle'), ('default', 'Default')], epilogue)
  double_buffered: pipeline == 'compv4'

hip:
  artifact: library
  prelude: prelude.hpp
  source: instance.hip
  entry: gemm
  reference: {entry: gemm_reference, source: reference.hip}
  # Left to itself, clang makes a large tile's body a function, whose frame goes to scratch memory.
  flags: [-std=c++20, -Wno-invalid-constexpr, -fgpu-inline-threshold=1000000]
  runtime_parameters:
    split_k: [1]
  let:
    is_fnuz: arch in ('gfx90a', 'gfx942')
    input_type: >-
      dtype if element_bytes == 2 else
      ('fp8_e4m3' if dtype == 'fp8' else 'fp8_e5m2') + ('fnuz' if is_fnuz else '')
    output_type: dtype if element_bytes == 2 else fp16
    most_splits: max(values(split_k))
    output_ulp: 2 ** (-7 if output_type == bf16 else -10)
  macros:
    # Most forms of CK need a second kernel to split, which doubles the time to compile.
    may_split: most_splits > 1
    a_is_k_major: a_k_major
    b_is_k_major: b_k_major
    input_format: input_type + '_format'
    output_format: output_type + '_format'
  constraints:
    - split_k >= 1
    # CK's offsets have 32 bits.
    - max(m * k, k * n, m * n) < 2 ** 31
  arguments:
    - {name: c, type: output_type, shape: [m, n], role: out}
    - {name: a, type: input_type, shape: ["m if a_k_major else k", "k if a_k_major else m"]}
    - {name: b, type: input_type, shape: ["n if b_k_major else k", "k if b_k_major else n"]}
    - {name: m, type: i32, value: m}
    - {name: n, type: i32, value: n}
    - {name: k, type: i32, value: k}
    - {name: splits, type: i32, value: split_k}
  flops: 2 * m * n * k
  bytes: (m * k + k * n) * element_bytes + m * n * 2
  # The splits are added up in C's own type, so each is rounded twice. An element of C has the
  # deviation sqrt(k) / 3, and matrix cores truncate its sum in fp32.
  tolerance:
    rtol: (most_splits + 1) * output_ulp
    atol: ((2 * most_splits - 1) * output_ulp + k * 2 ** -26) * sqrt(k) / 3
