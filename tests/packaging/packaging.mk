# tests/packaging/run.sh calls make while other tests run, and must find these ready.
test: $(if $(and $(TEST_SCRIPTS),$(call chosen,tests/packaging/run.sh)),$(BUILD)/ksweep.1 deps-package)
