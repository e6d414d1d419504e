# make bench-compare: `ksweep compare` on repeated runs and on a planted slowdown. It needs a GPU.

.PHONY: bench-compare
bench-compare: $(BUILD)/ksweep
	bench/compare/planted.sh $(BUILD)/ksweep
