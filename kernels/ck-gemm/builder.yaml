# What `ksweep ck-gemm` lays over family.yaml, and the texts that it reads and writes.
constraints:
  - lds_bytes <= max_lds

flags:
  tile_config: >-
    ^(?<tile_m>\d+)x(?<tile_n>\d+)x(?<tile_k>\d+)_(?<warp_m>\d+)x(?<warp_n>\d+)x(?<warp_k>\d+)_(?<warp_tile_m>\d+)x(?<warp_tile_n>\d+)x(?<warp_tile_k>\d+)\z
  trait_combo: >-
    ^(?<pipeline>[^_]+)_(?<epilogue>[^_]+)_(?<scheduler>[^_]+)_(?<pad_m>[^_]+)_(?<pad_n>[^_]+)_(?<pad_k>[^_]+)_(?<persistent>[^_]+)\z

texts:
  name: ${kernel_name}
  list_line: |
    ${list_line}
  header_name: gemm_single_${dtype}_${layout}_${trait_text}_${tile_text}.hpp
  header: "%include header.in"
  cmake_head: |+
    # Generated CMake file for individual GEMM targets
    # Datatype: ${dtype}, Layout: ${layout}

  cmake_line: |
    create_individual_gemm_target("${dtype}" "${layout}" "${trait_text}" "${tile_text}")
