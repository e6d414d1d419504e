# make bench-spaces SPACES='a.json ...'   T1 spaces through `ksweep list`, beside Kernel Tuner

SPACES_VENV := $(BUILD)/venv-spaces

$(SPACES_VENV)/ready: bench/spaces/requirements.txt
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --requirement $<
	@touch $@

.PHONY: bench-spaces
bench-spaces: $(BUILD)/ksweep $(SPACES_VENV)/ready
	$(SPACES_VENV)/bin/python bench/spaces/compare.py $(BUILD)/ksweep $(SPACES)
