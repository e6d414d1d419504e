# make bench-spaces SPACES='a.json ...'   T1 spaces through `ksweep list`, beside Kernel Tuner

# Kernel Tuner is the one that bench/search installs.
.PHONY: bench-spaces
bench-spaces: $(BUILD)/ksweep $(SEARCH_VENV)/ready
	$(SEARCH_VENV)/bin/python bench/spaces/compare.py $(BUILD)/ksweep $(SPACES)
