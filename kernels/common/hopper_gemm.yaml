# The launch of hopper_gemm.h, for the families that call it. It follows hopper_ring.h.
#
# A call makes one or more `products`, a list of indices. A family gives `wgmma`, `dtype`,
# `block_m`, `peers`, the `longest` side of a matrix, and these lists with an item for each product:
#
#   widths, group_heights, rings, teams, persists   The plan's tile_n, group_height, ring_stages,
#                                                   teams and is_persistent.
#   ring_stage_bytes                                A tile of A and a tile of B.
#   cluster_tiles                                   The tiles of C, with those of peers as one.
#   splits                                          Shares of k.
cuda:
  let:
    panel: 128 // sizeof(dtype)
    fits_tma: longest <= 2 ** 31 - 2 ** 16  # so that a box past the edge has 32-bit coordinates
    is_turned: block_m % 64 != 0
    heights: '[widths[i] if is_turned else block_m for i in products]'
    groups: '[cdiv(heights[i], group_heights[i]) * teams[i] for i in products]'
    hopper_threads: >-
      [128 * groups[i] + (128 if persists[i] and groups[i] > 1 else 32) for i in products]

    # Beside its stages and their barriers, a block has one to four store buffers for each warp if
    # it persists, or else room for the spare rows. Then its sums later take the stages' place.
    unstaged_bytes: >-
      [4 * groups[i] * 2048 if persists[i]
       else (align(heights[i], group_heights[i]) - heights[i]) * 128 for i in products]
    whole_rings: >-
      [(max_shared_bytes - unstaged_bytes[i]) // (ring_stage_bytes[i] + 16) for i in products]
    ring_bytes: '[rings[i] * (ring_stage_bytes[i] + 16) for i in products]'
    buffers: >-
      [max(1, min(4, (max_shared_bytes - ring_bytes[i]) // unstaged_bytes[i])) if persists[i] else 0
       for i in products]
    hopper_bytes: >-
      [ring_bytes[i] + buffers[i] * unstaged_bytes[i] if persists[i]
       else max(ring_bytes[i] + unstaged_bytes[i], block_m * (widths[i] + 8) * 4 + 16 * rings[i])
       for i in products]

    # Persistent blocks are as few as can do the jobs in the least number of rounds.
    rounds: >-
      [cdiv(cluster_tiles[i] * splits[i], max(units // peers, 1)) if persists[i] else 1
       for i in products]
    blocks: '[cdiv(cluster_tiles[i] * splits[i], rounds[i]) * peers for i in products]'
    clusters: '[peers * (splits[i] if wgmma and not persists[i] else 1) for i in products]'
