# What the manual's prelude is laid over.
texts: {prelude.hpp: '#include <cstdint>', instance.hip: 'void f(float *y, void *stream) {}'}
entry: f
artifact: library
arguments: {name: y, type: fp32, shape: [n], role: out}
shapes: {n: 8}
