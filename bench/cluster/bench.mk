# make bench-cluster: the real coordinator against simulated workers. It takes a few minutes, and
# 2 GB in $TMPDIR, which should be on a real disk.

$(BUILD)/bench-cluster: $(call objects,bench/cluster) $(BUILD)/obj/tests/coordinator/puppet.o \
		$(call archives,proto store record util)
	@echo "LD $@"
	@$(LINK) -o $@ $^ $(LIBS)

.PHONY: bench-cluster
bench-cluster: $(BUILD)/bench-cluster $(BUILD)/ksweep
	$(BUILD)/bench-cluster $(BUILD)/ksweep campaign
	$(BUILD)/bench-cluster $(BUILD)/ksweep flood
