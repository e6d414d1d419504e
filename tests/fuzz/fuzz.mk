# `make fuzz` runs libFuzzer on each of FUZZ_TARGETS for FUZZ_SECONDS, under ASan and UBSan. Each
# corpus grows from run to run, and an input that fails is left beside it.

FUZZ_SECONDS ?= 60
FUZZ_TARGETS ?= frame $(notdir $(wildcard tests/fuzz/seeds/*))
FUZZ_CC ?= clang
FUZZ := $(BUILD)/fuzz
FUZZED := $(BUILD)/obj/tests/proto/sample.o $(filter-out %/main.o,$(call objects,cli)) \
	$(call archives,$(LAYERS))

$(BUILD)/tests/fuzz/test_seeds: $(FUZZED)

.PHONY: fuzz fuzzer
fuzz: $(FUZZ_TARGETS:%=fuzz-%)

# No length in a small frame may cause a large allocation.
fuzz-frame: FUZZ_LIMITS := -malloc_limit_mb=32
fuzz-%: fuzzer
	@mkdir -p $(FUZZ)/$*/corpus
	@scratch=$$(mktemp -d -p /dev/shm) && trap 'rm -rf "$$scratch"' EXIT && \
		XDG_CACHE_HOME=$$scratch TMPDIR=$$scratch KS_FUZZ_TARGET=$* \
		G_SLICE=always-malloc G_DEBUG=fatal-criticals \
		$(FUZZ)/fuzzer $(FUZZ)/$*/corpus $(wildcard tests/fuzz/seeds/$*) -max_len=32768 \
		-max_total_time=$(FUZZ_SECONDS) -timeout=20 $(FUZZ_LIMITS) -close_fd_mask=2 -print_final_stats=1 \
		-artifact_prefix=$(FUZZ)/$*/ </dev/null >$(FUZZ)/$*/log 2>&1 || \
		{ grep -v "^[[:punct:]][0-9]" $(FUZZ)/$*/log; false; }
	@echo "$*: $$(grep '^Done' $(FUZZ)/$*/log)"

fuzzer: $(BUILD)/fuzz-frames | deps-test
	@$(MAKE) --silent BUILD=$(FUZZ) CC=$(FUZZ_CC) $(FUZZ)/fuzzer \
		CFLAGS='-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'
	@$< $(FUZZ)/frame/corpus

$(BUILD)/fuzzer: $(BUILD)/obj/tests/fuzz/programs/fuzzer.o \
		$(filter %targets.o,$(call objects,tests/fuzz)) $(FUZZED)
	@$(LINK) -fsanitize=fuzzer -Wl,--wrap=ks_op_rules_load,--wrap=ks_op_rules_destroy \
		-o $@ $^ $(LIBS)

$(BUILD)/fuzz-frames: $(addprefix $(BUILD)/obj/tests/,fuzz/programs/frames.o proto/sample.o) \
		$(call archives,proto record util)
	@$(LINK) -o $@ $^ $(LIBS)
