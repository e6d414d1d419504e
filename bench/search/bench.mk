# make bench-search RECORDS='a.json.gz ...'   ksweep's search beside Kernel Tuner's, on its caches
# make bench-search-gemm                      compiles needed for gemm on 20 shapes; needs a GPU,
#                                             unless STORE holds a finished sweep, as of wide.yaml

SEARCH_VENV := $(BUILD)/venv-search
STORE ?= $(BUILD)/search-gemm

$(eval $(call venv_rule,$(SEARCH_VENV),bench/search/requirements.txt))

.PHONY: bench-search bench-search-gemm
bench-search: $(BUILD)/ksweep $(SEARCH_VENV)/ready
	PYTHONPATH=bench $(SEARCH_VENV)/bin/python -B bench/search/records.py --ksweep $< $(RECORDS)

bench-search-gemm: $(BUILD)/ksweep
	PYTHONPATH=bench python3 -B bench/search/gemm.py --ksweep $< $(STORE)
