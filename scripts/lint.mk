# `make lint`. Each C file has a stamp, so a second run checks only what has changed.

# Releases of these two disagree, and the code is kept clean under 14.
CLANG_FORMAT ?= $(if $(shell command -v clang-format-14),clang-format-14,clang-format)
CLANG_TIDY ?= $(if $(shell command -v clang-tidy-14),clang-tidy-14,clang-tidy)
LINT := $(BUILD)/lint
VENV := $(BUILD)/venv

ALL_FILES := $(patsubst ./%,%,$(shell find . \( -path ./build -o -path ./shared -o -name ksweep-out \
	-o -name '.?*' \) -prune -o -type f -print)) .ci/run
CODE_FILES := $(filter %.c %.h %.cc %.cpp %.hpp %.cu %.cuh %.hip,$(ALL_FILES))
PYTHON_FILES := $(filter %.py,$(ALL_FILES))
SHELL_FILES = $(shell grep -lE '^.!.*\b(ba)?sh$$' $(filter-out %.md $(CODE_FILES),$(ALL_FILES)))

# A source beside a family's file compiles only with an instance's macros, and one in bench/export
# only with an exported library.
FAMILY_FOLDERS := $(sort $(dir $(shell grep -lE '^ *"?entry"?:' \
	$(filter %.yaml,$(ALL_FILES)) /dev/null)))
HOST_FILES := $(foreach file,$(filter-out kernels/% examples/% bench/export/%,$(filter %.c,$(ALL_FILES))),\
	$(if $(filter $(dir $(file)),$(FAMILY_FOLDERS)),,$(file)))

.PHONY: lint lint-format lint-c lint-kernels lint-shell lint-python lint-page format
lint: lint-format lint-shell lint-python lint-page lint-kernels lint-c

format: | deps-lint
	@$(CLANG_FORMAT) -i $(CODE_FILES)

lint-format: | deps-lint
	@$(CLANG_FORMAT) --dry-run -Werror $(CODE_FILES)

lint-shell: | deps-lint
	@shellcheck $(SHELL_FILES)

# The page's scripts are joined, and TypeScript too takes them to share one scope.
lint-page: | deps-lint
	@tsc --allowJs --checkJs --noEmit --skipLibCheck --noUnusedLocals --target esnext \
		$(filter %.js,$(PAGE_FILES))

# Arguments: the file, and the compiler's flags. Its count of hidden warnings is only noise.
tidy = { output=$$($(CLANG_TIDY) --quiet $1 -- $2 2>&1) || { printf '%s\n' "$$output"; false; }; }

lint-c: $(HOST_FILES:%=$(LINT)/%.ok)
$(LINT)/%.c.ok: %.c .clang-tidy | deps-lint
	@mkdir -p $(@D)
	@echo "LINT $<"
	@$(COMPILE) $(TEST_MACROS) -g0 -Werror -MMD -MP -MF $@.d -MT $@ -S -o /dev/null $<
	@$(call tidy,$<,$(LANGUAGE) $(TEST_MACROS))
	@touch $@

# One instance of gemm and of fused_mlp for the CPU and one for AMD, which clang can parse without a
# toolkit. Clang 14 knows neither gfx942, the macro __GFX9__ nor AMD's own exp2.
GEMM_MACROS := dtype_is_bf16=1 in_type=bf16 out_type=bf16 a_is_k_major=1 b_is_k_major=1 \
	is_gelu=1
tidy_flags.c := $(addprefix -D,$(GEMM_MACROS) tile_rows=6 tile_vectors=2 vector_lanes=8 \
	panel_m=96 panel_n=768 panel_k=128)
tidy_flags.cu := $(addprefix -D,$(GEMM_MACROS) block_m=64 block_n=64 block_k=32 warp_m=32 \
	warp_n=32 stages=2 __GFX9__) -x hip -std=c++17 --offload-arch=gfx90a --cuda-device-only \
	-nogpuinc -nogpulib -include kernels/support/hip_prelude.h -D__builtin_amdgcn_exp2f=__builtin_exp2f

lint-kernels: $(patsubst %,$(LINT)/%.tidy,$(filter %.c %.cu,$(wildcard kernels/gemm/* \
	kernels/fused_mlp/* kernels/support/* kernels/dispatch/*)))
$(LINT)/kernels/dispatch/%: tidy_flags.c := -D_GNU_SOURCE -DKSWEEP_CUDA -DKSWEEP_ANY_NAME=0 \
	-DTOOLKIT=\"\"
$(LINT)/%.tidy: % $(KERNEL_FILES) .clang-tidy | deps-lint
	@mkdir -p $(@D)
	@echo "LINT $<"
	@$(call tidy,$<,$(tidy_flags$(suffix $<)))
	@touch $@

$(VENV)/ready: scripts/lint-requirements.txt | deps-lint
	@echo "Installing the Python linters in $(VENV)"
	@python3 -m venv --clear $(VENV)
	@$(VENV)/bin/pip install --quiet --disable-pip-version-check -r $<
	@touch $@

lint-python: $(VENV)/ready
	@$(VENV)/bin/ruff check --quiet --cache-dir $(LINT)/ruff $(PYTHON_FILES)
	@for file in $(filter-out tests/%,$(PYTHON_FILES)); do \
		$(VENV)/bin/mypy --no-error-summary --cache-dir $(LINT)/mypy $$file || exit; \
	done

-include $(wildcard $(HOST_FILES:%=$(LINT)/%.ok.d))
