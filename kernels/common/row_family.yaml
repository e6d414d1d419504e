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
    row_threads: [1, 2, 4, 16, 32, 64, 128, 256, 512, 1024]
    loads: [1, 2, 4, 8]
    one_round: [1, 0]
    ragged: [1, 0]
    tile_length: [0, 2, 4, 8, 12, 16, 24, 32, 48, 64]
  runtime_parameters:
    splits: [1, 2, 4, 8, 16, 32, 64, 256, 1024]
  macros:
    cluster_limit: 16 if is_row_major else 8
  let:
    team_rows: loads * 16 // e // tile_length if tile_length else 1 if is_row_major else 16 // e
    block_rows: block_threads // row_threads * team_rows
    row_blocks: cdiv(row_count, block_rows)
    blocks: row_blocks * splits
    # A load takes a chunk of one row, or an element of several.
    row_loads: max(1, row_length * e // 16) if is_row_major else row_length
    split_unit: 8 if is_row_major and splits > 1 else 1
    rounds: cdiv(align(cdiv(row_loads, splits), split_unit), row_threads * loads)
    has_clusters: backend == 'cuda' and not fnmatch(arch, 'sm_[78]?')
    is_clustered: has_clusters and 2 <= splits <= cluster_limit and row_threads >= 32
    merges: splits > 1 and not is_clustered
    partial_floats: blocks * block_rows * summary_floats if merges else 0
    shorter_tile: max([0] + [size for size in values(tile_length) if size < tile_length])
    is_ragged: is_row_major or row_count * e % 16 != 0
    # A campaign that gives its own values for these gets them.
    any_blocks: len(values(block_threads)) < 4
    any_teams: len(values(row_threads)) < 10
  constraints:
    - block_threads % row_threads == 0 and block_threads & (block_threads - 1) == 0
    - splits == 1 or not is_row_major or row_threads == block_threads
    - blocks * block_threads < 2 ** 32 and row_length * e <= 2 ** 34
    - not one_round or rounds == 1
    - ragged or not is_row_major
    - ragged or not is_ragged
    - not tile_length or (is_row_major and row_threads == 1 and one_round and team_rows > 0)
    - not tile_length or (tile_length <= block_threads and block_threads * loads <= 2048)
    - not tile_length or row_length <= tile_length
    # A strip's summaries are in static shared memory.
    - is_row_major or block_threads * summary_floats <= 512 * e
    # Longer runs would gather rounding errors.
    - rounds <= 2048
  shortlist:
    - one_round or rounds > 1
    - is_ragged or not ragged
    # The blocks and teams that came near a winner on an H100.
    - >-
      any_blocks or not is_row_major or
      block_threads == max(row_threads, 256 if row_threads * loads == 1 else 128)
    - not tile_length or (row_length > shorter_tile and row_length * e % 16 != 0)
    - not tile_length or 8 <= loads * 16 // e <= max(32, 2 * tile_length - 1)
    - >-
      any_blocks or is_row_major or block_threads == 256 or
      (block_threads == 512 and maps_rows and row_threads >= 64)
    - any_teams or not is_row_major or one_round or (row_threads >= 256 and loads >= 4)
    - any_teams or not is_row_major or row_threads > 2 or loads <= 2 or tile_length > 0
    - >-
      any_teams or not is_row_major or splits == 1 or
      (loads >= 2 and (splits <= cluster_limit or row_threads in (256, 512)))
    - any_teams or is_row_major or (loads >= 4 and row_threads not in (2, 4))
    # No idle threads, no long runs on a few units, and no second kernel where there are rows enough.
    - >-
      row_threads * loads * splits < max(2 * row_loads, 5) or tile_length > 0 or
      (any_teams and splits == min(values(splits)))
    - any_teams or rounds <= 16 or 2 * blocks >= units
    - not merges or blocks <= 32 * units or splits == min(values(splits))
  launch:
    grid: [blocks]
    block: [block_threads]
    cluster: [splits if is_clustered else 1]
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
    loads: [4, 8]
  let:
    splits: 1
    partial_floats: 0
