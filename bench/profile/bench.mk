# make bench-profile: `ksweep profile` on a generated trace. It needs 1.1 GB in $TMPDIR.

.PHONY: bench-profile
bench-profile: $(BUILD)/ksweep
	python3 bench/profile/large_trace.py $(BUILD)/ksweep
