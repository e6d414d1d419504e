# make bench-ck [BENCH_FLAGS=--help]   the cost of building CK's GEMM instances, beside CK's own way

.PHONY: bench-ck
bench-ck: $(BUILD)/ksweep
	@settings=$$(scripts/ck-headers) && eval "$$settings" && \
		PYTHONPATH=bench python3 -B bench/ck/compile_cost.py --ksweep $< $(BENCH_FLAGS)
