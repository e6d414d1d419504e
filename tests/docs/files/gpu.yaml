# What the manual's launches and tensor maps are laid over.
source: examples/scale/scale.cu
entry: scale
parameters: {block_m: [64], split: [1, 2]}
arguments: {name: y, type: fp32, shape: [n], role: out}
launch: {grid: n, block: 64}
shapes: {n: 4096}
