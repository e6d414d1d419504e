# make bench-spaces SPACES='a.json ...'   T1 spaces through `ksweep list`, beside Kernel Tuner

# Kernel Tuner is the one that bench/search installs.
.PHONY: bench-spaces
bench-spaces: $(BUILD)/ksweep $(SEARCH_VENV)/ready
	PYTHONPATH=bench $(SEARCH_VENV)/bin/python -B bench/spaces/compare.py $(BUILD)/ksweep $(SPACES)
