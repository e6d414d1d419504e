# `make fuzz FUZZ_SECONDS=n` runs libFuzzer on the frame decoder, under ASan and UBSan. The corpus
# grows from run to run, and an input that fails is left beside it.

FUZZ_SECONDS ?= 60
FUZZ_CC ?= clang
FUZZ := $(BUILD)/fuzz
FUZZED := $(addprefix proto/,frame.c codec.c unpack.c message.c layouts.c) util/error.c util/hash.c

.PHONY: fuzz
fuzz: $(FUZZ)/frame $(FUZZ)/seeds
	@$(FUZZ)/seeds $(FUZZ)/corpus
	$(FUZZ)/frame $(FUZZ)/corpus -max_total_time=$(FUZZ_SECONDS) -malloc_limit_mb=32 -timeout=20 \
		-artifact_prefix=$(FUZZ)/ -verbosity=0 -print_final_stats=1

$(FUZZ)/frame: tests/fuzz/frame.c tests/proto/sample.c $(FUZZED) \
		$(wildcard proto/*.h record/*.h) | deps-test
	@mkdir -p $(@D)
	@$(FUZZ_CC) $(LANGUAGE) -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
		-o $@ $(filter %.c,$^) $(LIBS)

$(FUZZ)/seeds: $(addprefix $(BUILD)/obj/tests/,fuzz/seeds.o proto/sample.o) \
		$(call archives,proto record util)
	@mkdir -p $(@D)
	@$(LINK) -o $@ $^ $(LIBS)
