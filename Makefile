# make         build build/ksweep
# make demo    sweep examples/gemm.yaml
# make test    run the tests; add SANITIZE=1 for ASan and UBSan
# make lint    check format, lint, and compile with warnings as errors
# make install, deb or tarball: see docs/install.md
# Each says what it lacks and installs it (scripts/deps). docs/development.md has the rest.

VERSION := 0.1.0
BUILD ?= build$(if $(SANITIZE),/sanitize)
CFLAGS ?= $(if $(SANITIZE),-O1,-O2) -g
MAKEFLAGS += --no-builtin-rules $(if $(filter 0,$(MAKELEVEL)),-j$(shell nproc))

# Expanded on first use, which comes after scripts/deps has run.
once = $(eval $1 := $$(shell $2))$($1)
PACKAGES = glib-2.0 libzmq libcjson sqlite3 yaml-0.1 libsodium libzstd zlib yajl libmicrohttpd \
	$$(pkg-config --exists msgpack-c && echo msgpack-c || echo msgpack)
PACKAGE_CFLAGS = $(call once,PACKAGE_CFLAGS,pkg-config --cflags $$(PACKAGES) | sed 's/-I/-isystem /g')
PACKAGE_LIBS = $(call once,PACKAGE_LIBS,pkg-config --libs $$(PACKAGES))

WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
	-Wno-unused-parameter -Wno-missing-field-initializers $(if $(WERROR),-Werror)
ifdef SANITIZE
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
# GCC's shared UBSan ignores log_path beside ASan, and a child's report would be lost.
SANITIZER_RUNTIMES = $(if $(findstring clang,$(call once,CC_VERSION,$(CC) --version)),,\
	-static-libasan -static-libubsan)
endif
LANGUAGE = -std=gnu11 -D_GNU_SOURCE -DKS_VERSION='"$(VERSION)"' -I. $(PACKAGE_CFLAGS)
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(SANITIZERS) $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(SANITIZERS) $(SANITIZER_RUNTIMES) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed
LIBS = $(PACKAGE_LIBS) -lcsv -lm -ldl

# A layer's tests link only what the layer may use, which keeps dependencies one-way.
uses_util :=
uses_record := util
uses_generator := record util
uses_proto := record util
uses_store := record util
uses_report := store generator record util
uses_worker/compile := generator proto record util
uses_worker/measure := generator proto record util
uses_worker := worker/compile worker/measure generator proto record util
uses_coordinator/search := generator record util
uses_coordinator := coordinator/search generator proto store record util
uses_replay := coordinator/search store generator record util
uses_live := coordinator report $(uses_coordinator)
uses_export := report worker/compile proto $(uses_report)
uses_workload := generator record util
uses_workload/profile := workload generator record util
uses_workload/shapes := workload/profile workload generator record util
LAYERS := export live replay workload/shapes workload/profile workload coordinator coordinator/search \
	worker worker/compile worker/measure report store proto generator record util

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(addsuffix /*.c,$1)))
archives = $(foreach layer,$1,$(BUILD)/lib/$(subst /,-,$(layer)).a)
KERNEL_FILES := $(sort $(shell find kernels -type f))
PAGE_FILES := $(sort $(wildcard report/page/*))

.PHONY: all demo clean deps-build deps-test deps-lint
.DELETE_ON_ERROR:
.SECONDARY:
all: $(BUILD)/ksweep

deps-build:
	@scripts/deps build
deps-test deps-lint: deps-%: deps-build
	@scripts/deps $*

$(BUILD)/ksweep: $(call objects,cli) $(call archives,$(LAYERS))
	@echo "LD $@"
	@$(LINK) -o $@ $^ $(LIBS)

$(BUILD)/obj/%.o: %.c | deps-build
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(COMPILE) -MMD -MP -c -o $@ $<

# Arguments: the layer that gets a table of util/embedded.h, that table, its folder and its files.
define embed_rules
$(call archives,$1): $(BUILD)/obj/$2.o
$(BUILD)/obj/$2.o: scripts/embed $4 $(sort $(dir $4)) | deps-build
	@mkdir -p $$(@D)
	@scripts/embed $2 $3 $4 >$$(@:.o=.c)
	@$$(COMPILE) -c -o $$@ $$(@:.o=.c)
endef
$(eval $(call embed_rules,util,ks_embedded_files,kernels,$(KERNEL_FILES)))
$(eval $(call embed_rules,report,ks_page_files,report/page,$(PAGE_FILES)))

define layer_rules
$(call archives,$1): $(call objects,$1) $(wildcard $1/)
	@mkdir -p $$(@D) && rm -f $$@ && $$(AR) rcs $$@ $$(filter %.o,$$^)
$(patsubst %.c,$(BUILD)/%,$(wildcard tests/$1/test_*.c)): $(call archives,$1 $(uses_$1))
endef
$(foreach layer,$(LAYERS),$(eval $(call layer_rules,$(layer))))

# Arguments: a folder for Python's packages, and the file that lists them.
define venv_rule
$1/ready: $2
	@echo "Installing the packages of $$< in $1"
	@python3 -m venv --clear $1
	@$1/bin/pip install --quiet --disable-pip-version-check --requirement $$<
	@touch $$@
endef

include tests/tests.mk scripts/lint.mk packaging/packaging.mk
-include tests/*/*.mk bench/*/bench.mk

demo: $(BUILD)/ksweep
	$(BUILD)/ksweep run examples/gemm.yaml --out $(BUILD)/demo

clean:
	rm -rf build

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
