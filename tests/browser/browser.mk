# The browser's tests and bench-report look at stores of invented results.
$(BUILD)/invent-store: $(call objects,tests/browser) $(call archives,store generator record util)
	@echo "LD $@"
	@$(LINK) -o $@ $^ $(LIBS)

test: $(if $(call chosen,$(filter tests/browser/%,$(TEST_SCRIPTS))),$(BUILD)/invent-store)
