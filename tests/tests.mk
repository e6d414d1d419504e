# Each tests/**/test_*.c is a cmocka program. It is linked with tests/support, with the other C
# files of its own folder, and with the layer that its folder is named for.

TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(sort $(shell find tests -name 'test_*.c')))
test_helpers = $(patsubst %.c,$(BUILD)/obj/%.o,\
	$(filter-out $1/test_%,$(wildcard $1/*.c)) $(wildcard tests/support/*.c))

TEST_MACROS := -DKS_TEST_BUILD='"$(abspath $(BUILD))"' -DKS_TEST_ROOT='"$(CURDIR)"'
$(BUILD)/obj/tests/%.o: CPPFLAGS += $(TEST_MACROS)
$(patsubst %.c,$(BUILD)/obj/%.o,$(shell find tests -name '*.c')): | deps-test

# `make test ONLY=store` runs those whose path holds one of the given words.
chosen = $(foreach path,$1,$(if $(strip $(foreach word,$(or $(ONLY),tests),\
	$(findstring $(word),$(path:$(BUILD)/%=%)))),$(path)))
# The scripts build their own programs, without sanitizers, so once is enough.
TEST_SCRIPTS := $(if $(SANITIZE),,$(sort $(wildcard tests/*/run.sh)))

.PHONY: test
test: $(BUILD)/ksweep $(call chosen,$(TEST_PROGRAMS)) | deps-test
	@scripts/run-tests $(BUILD)/test-logs \
		$(foreach script,$(call chosen,$(TEST_SCRIPTS)),'$(script) $(BUILD)/$(dir $(script))') \
		$(call chosen,$(TEST_PROGRAMS))

.SECONDEXPANSION:
$(TEST_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o $$(call test_helpers,$$(*D)) $(call archives,util)
	@mkdir -p $(@D)
	@$(LINK) -o $@ $(filter %.o,$^) -Wl,--start-group $(filter %.a,$^) -Wl,--end-group \
		$(LIBS) -lcmocka
