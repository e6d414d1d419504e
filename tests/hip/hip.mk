# The stand-in for AMD's runtime. Like the real one, it has no sanitizers.

HIP_STAND_IN := $(BUILD)/tests/hip/libamdhip64-stand-in.so

$(HIP_STAND_IN): $(wildcard tests/hip/runtime/* kernels/support/*.h) | deps-build
	@mkdir -p $(@D)
	@echo "LD $@"
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -shared -fPIC -fvisibility=hidden -Wl,--as-needed \
		-o $@ $(filter %.c,$^) $(LIBS)

$(filter $(BUILD)/tests/hip/% %/cli/test_t1,$(TEST_PROGRAMS)): | $(HIP_STAND_IN) $(BUILD)/ksweep
