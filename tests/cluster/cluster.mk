# These tests run the real program, and stand in for either end of its protocol.
$(filter $(BUILD)/tests/cluster/%,$(TEST_PROGRAMS)): $(call archives,generator proto record) | $(BUILD)/ksweep
