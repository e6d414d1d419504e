# Each tests/**/test_*.c is a cmocka program. It is linked with tests/support, with the other C
# files of its own folder, and with the layer that its folder is named for.

TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(sort $(shell find tests -name 'test_*.c')))
test_helpers = $(patsubst %.c,$(BUILD)/obj/%.o,\
	$(filter-out $1/test_%,$(wildcard $1/*.c)) $(wildcard tests/support/*.c))

$(BUILD)/obj/tests/%.o: CPPFLAGS += -DKS_TEST_BUILD='"$(abspath $(BUILD))"' -DKS_TEST_ROOT='"$(CURDIR)"'

.SECONDEXPANSION:
$(TEST_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o $$(call test_helpers,$$(*D)) $(call archives,util)
	@mkdir -p $(@D)
	@$(LINK) -o $@ $(filter %.o,$^) -Wl,--start-group $(filter %.a,$^) -Wl,--end-group \
		$(LIBS) -lcmocka
