# What the families of row operators share. Each has an operator.h and a reference.h in a folder
# that it names under `include`, and gives `row_count`, `row_length`, the macros that
# row_operator.h describes, and the arguments.

options:
  dtype: [bf16, fp16, fp32]
  overlap: [true, false]  # whether a kernel may start while the one before it ends

let:
  e: sizeof(dtype)
  # An honest result can round to the next number, and no further.
  rounding: "lookup([('bf16', 1.5 / 2 ** 7), ('fp16', 1.5 / 2 ** 10)], dtype, 1e-5)"
  subnormal: 2.0 ** -24 if dtype == 'fp16' else 0.0
macros:
  dtype_is_bf16: dtype == 'bf16'
  dtype_is_fp16: dtype == 'fp16'
  is_row_major: true
  column_vectors: 0

gpu:
  source: row_kernel.cu
  entry: row_operator
  reference:
    entry: row_reference
    source: row_reference.cu
    launch:
      grid: ["min(row_count, 2 ** 16)"]
      block: ["1 if row_length < 32 else 64 if row_length < 2 ** 13 else 1024"]
  parameters:
    block_threads: [128, 256, 512, 1024]
    row_threads: [1, 4, 16, 32, 64, 128, 256, 512, 1024]
    loads: [1, 2, 4, 8]
    hint: [0]
    pdl: [0]
    early: [4]
    regs: [0]
    one_round: [0, 1]
    ragged: [1]
  runtime_parameters:
    splits: [1, 2, 4, 8, 16, 32, 64, 256, 1024]
    clustered: [0, 1]
  macros:
    min_blocks: max(1, 65536 // (regs * block_threads)) if regs else 0
  let:
    block_rows: block_threads // row_threads * (1 if is_row_major else 16 // e)
    row_blocks: cdiv(row_count, block_rows)
    blocks: row_blocks * splits
    row_loads: max(1, row_length * e // 16) if is_row_major else row_length
    round_loads: row_threads * loads * splits
    split_loads: 8 * cdiv(row_loads, 8 * splits) if is_row_major and splits > 1 else cdiv(row_loads, splits)
    rounds: cdiv(split_loads, row_threads * loads)
    merges: splits > 1 and not clustered
    partial_floats: blocks * block_rows * summary_floats if merges else 0
  constraints:
    # What the kernel needs.
    - block_threads % row_threads == 0 and block_threads & (block_threads - 1) == 0
    - splits == 1 or not is_row_major or row_threads == block_threads
    - not clustered or (maps_rows and 2 <= splits <= 8 and row_threads >= 32)
    - not clustered or (backend == 'cuda' and not fnmatch(arch, 'sm_[78]*'))
    - blocks * block_threads < 2 ** 32 and row_length * e < 2 ** 34
    - one_round == (rounds == 1 and is_row_major)
    # Longer runs would gather rounding errors.
    - rounds <= 2048
    # Blocks that are worth compiling.
    - not is_row_major or block_threads == max(row_threads, 128)
    - is_row_major or (block_threads == 256 and row_threads != 4 and loads >= 4)
    # What cannot win on the shape: idle threads, long runs with few loads in flight or on a few
    # units, and a second kernel where there are rows enough.
    - round_loads < 2 * row_loads or (row_threads == 1 and splits == 1 and loads <= 4)
    - rounds == 1 or (loads >= 4 and row_threads >= (128 if is_row_major else 16)) or row_loads < 64
    - rounds <= 16 or 2 * blocks >= units
    - not merges or blocks <= 32 * units
  launch:
    grid: [blocks]
    block: [block_threads]
    cluster: [splits if clustered else 1]
    overlap: overlap
    then:
      - entry: row_operator_merge
        when: merges
        grid: [blocks if maps_rows else row_blocks]
        block: [block_threads]
        overlap: overlap

cpu:
  source: row_kernel.cc
  entry: row_operator
  reference: {entry: row_reference, source: row_reference.cc}
  # Without the second, a loop with a choice between floats is not vectorised.
  flags: [-ffp-contract=fast, -fno-trapping-math, -fno-math-errno]
  parameters:
    lanes: [16, 64]
    loads: [2, 4, 8]
  let:
    splits: 1
    partial_floats: 0
