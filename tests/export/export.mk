# The export tests also fill stores by hand, and run ksweep on the HIP stand-in.

$(filter $(BUILD)/tests/export/%,$(TEST_PROGRAMS)): $(BUILD)/obj/tests/report/fixture.o \
	| $(BUILD)/tests/hip/libamdhip64-stand-in.so $(BUILD)/ksweep
