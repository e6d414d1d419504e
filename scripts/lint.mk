# `make lint`. Each C file has a stamp, so a second run checks only what has changed.

# Releases of these two disagree, and the code is kept clean under 14.
CLANG_FORMAT ?= $(if $(shell command -v clang-format-14),clang-format-14,clang-format)
export CLANG_TIDY ?= $(if $(shell command -v clang-tidy-14),clang-tidy-14,clang-tidy)
LINT := $(BUILD)/lint
VENV := $(BUILD)/venv

ALL_FILES := $(patsubst ./%,%,$(shell find . \( -path ./build -o -path ./shared -o -name ksweep-out \
	-o -name '.?*' \) -prune -o -type f -print)) .ci/run
CODE_FILES := $(filter %.c %.h %.cc %.cpp %.hpp %.cu %.cuh %.hip,$(ALL_FILES))
PYTHON_FILES := $(filter %.py,$(ALL_FILES))
SHELL_FILES = $(shell grep -lE '^.!.*\b(ba)?sh$$' $(filter-out %.md $(CODE_FILES),$(ALL_FILES)))

# A source beside a family's file compiles only with an instance's macros, and one in bench/export
# only with an exported library.
FAMILY_FILES := $(shell grep -lE '^ *"?(entry|extends)"?:' $(filter %.yaml,$(ALL_FILES)) /dev/null)
HOST_FILES := $(foreach file,$(filter-out kernels/% examples/% bench/export/%,$(filter %.c,$(ALL_FILES))),\
	$(if $(filter $(dir $(file)),$(dir $(FAMILY_FILES))),,$(file)))

.PHONY: lint lint-format lint-warnings lint-c lint-kernels lint-shell lint-python lint-page format
lint: lint-format lint-shell lint-python lint-page lint-warnings lint-kernels lint-c

format: | deps-lint
	@$(CLANG_FORMAT) -i $(CODE_FILES)

lint-format: | deps-lint
	@$(CLANG_FORMAT) --dry-run -Werror $(CODE_FILES)
	@! grep -hE '^.ifndef KS_\w+_H$$' $(CODE_FILES) | sort | uniq -d | sed 's/^/Two headers have /' | grep .

lint-shell: | deps-lint
	@shellcheck $(SHELL_FILES)

# The page's scripts are joined, and TypeScript too takes them to share one scope.
lint-page: | deps-lint
	@tsc --allowJs --checkJs --noEmit --skipLibCheck --noUnusedLocals --target esnext \
		$(filter %.js,$(PAGE_FILES))

# With WERROR=1 the build's own objects are the check, so that nothing is compiled twice.
STRICT := $(if $(WERROR),$(BUILD),$(LINT))/obj
lint-warnings: $(HOST_FILES:%.c=$(STRICT)/%.o)
$(LINT)/obj/%.o: %.c | deps-lint
	@mkdir -p $(@D)
	@$(COMPILE) $(TEST_MACROS) -g0 -Werror -MMD -MP -c -o $@ $<

# The recipe of a stamp. Its argument is a command that prints lines for scripts/lint/tidy.
define tidy
@mkdir -p $(@D)
@echo "LINT $*"
@{ $1; } >$@.units && scripts/lint/tidy <$@.units && touch $@
endef
TIDY_FILES := .clang-tidy scripts/lint/tidy

lint-c: $(HOST_FILES:%=$(LINT)/%.ok)
$(LINT)/%.c.ok: $(STRICT)/%.o $(TIDY_FILES) | deps-lint
	$(call tidy,echo host $*.c $(LANGUAGE) $(TEST_MACROS))

# The built-in families are read through their examples, which choose their options. Composable
# Kernel's headers need a later clang, and one of names.yaml's instances must not compile.
CAMPAIGNS := $(filter-out examples/ck-%,$(wildcard examples/*.yaml)) examples/t1/smooth.json \
	scripts/lint/paths.yaml kernels/self-test/planted.yaml \
	$(filter-out kernels/% tests/fuzz/% tests/docs/% %/names.yaml,$(FAMILY_FILES))
lint-kernels: $(CAMPAIGNS:%=$(LINT)/%.family)
$(LINT)/%.family: % $(BUILD)/lint-units $(filter-out $(HOST_FILES),$(CODE_FILES)) $(TIDY_FILES) \
		| deps-lint
	$(call tidy,$(RM) -r $@.d && $(BUILD)/lint-units $@.d $<)

$(BUILD)/lint-units: $(call objects,scripts/lint) $(call archives,worker/compile $(uses_worker/compile))
	@$(LINK) -o $@ $^ $(LIBS)

# Code that is no family's, and that the build does not compile.
lint-kernels: $(patsubst %,$(LINT)/%.alone,$(wildcard kernels/support/*.cu kernels/dispatch/*.c \
	tests/kernels/*.cc) tests/ck/gemm_forms.cpp tests/ck/gemm_reference.cpp tests/cli/families/names.c)
$(LINT)/%.alone: units = echo cpu $< $(flags)
$(LINT)/kernels/support/%: units = echo cuda $<; echo hip $<
$(LINT)/kernels/dispatch/%: units = for vendor in CUDA $(if $(findstring KSWEEP_CUDA,$(file <$<)),HIP); \
	do echo host $< -D_GNU_SOURCE -DKSWEEP_$$vendor -DKSWEEP_ANY_NAME=0 -DTOOLKIT=\"\"; done
$(LINT)/tests/ck/%: flags := -std=c++17 -I. -frelaxed-template-template-args -DFORM=65 \
	-Da_is_k_major=1 -Db_is_k_major=0
# Clang 14 has _Float16 only for processors that do.
$(LINT)/tests/kernels/%: flags = -std=gnu++14 $(if $(filter x86_64,$(shell uname -m)),-mavx512fp16) \
	-iprefix kernels/ $$(awk -f tests/kernels/flags.awk $(wildcard $(<:.cc=.txt)) /dev/null | head -1)
$(LINT)/%.alone: % $(filter-out $(HOST_FILES),$(CODE_FILES)) $(TIDY_FILES) | deps-lint
	$(call tidy,$(units))

$(eval $(call venv_rule,$(VENV),scripts/lint-requirements.txt))
$(VENV)/ready: | deps-lint

lint-python: $(VENV)/ready
	@$(VENV)/bin/ruff check --quiet --cache-dir $(LINT)/ruff $(PYTHON_FILES)
	@for file in $(filter-out tests/%,$(PYTHON_FILES)); do \
		$(VENV)/bin/mypy --no-error-summary --cache-dir $(LINT)/mypy $$file || exit; \
	done

-include $(wildcard $(HOST_FILES:%.c=$(LINT)/obj/%.d))
