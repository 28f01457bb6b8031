# make            builds build/hydra
# make run        starts the shipped world
# make test       runs the tests; TESTS=... passes arguments to test/run
# make bm002      runs that benchmark
# make lint, coverage, fuzz, docs, install, uninstall, deb, clean
#
# VARIANT chooses the flags and the folder under build/; see docs/testing.md. V=1 shows commands.
VARIANT ?= release
OUT := build/$(VARIANT)

# Values are written a word at a time, after which a vectorised copy of one would stall.
FLAGS_release := -O2 -fno-tree-slp-vectorize -g -flto=auto -DNDEBUG -DHYDRA_FUSE_RUNS
FLAGS_debug := -Og -g
FLAGS_asan := -O1 -g1 -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
FLAGS_tsan := -O1 -g1 -fsanitize=thread
FLAGS_stress := $(FLAGS_asan) -DHYDRA_COLLECT_ALWAYS
FLAGS_yield := $(FLAGS_asan)
FLAGS_fuzz := $(FLAGS_asan) -fsanitize=fuzzer-no-link -D__SANITIZE_ADDRESS__
FLAGS_coherence := -O2 -g -DNDEBUG
FLAGS_coverage := -Og -g --coverage -fprofile-update=prefer-atomic -DNDEBUG
ifndef FLAGS_$(VARIANT)
$(error VARIANT must be release, debug, asan, tsan, stress, yield, fuzz, coherence or coverage)
endif

# A newer compiler's new warning must not stop a user's build.
WERROR ?= $(if $(filter release,$(VARIANT)),,-Werror)

# Nothing names mimalloc: it replaces malloc by being linked.
LIBS_release := -Wl,--push-state,--no-as-needed -lmimalloc -Wl,--pop-state
LIBS_coherence := $(LIBS_release) -Wl,--wrap=profile_start,--wrap=memcpy,--wrap=memset
LIBS := $(LIBS_$(VARIANT)) -luv -ltelnet -lcrypto -lcrypt -lz -lsqlite3 -lxxhash -lm $(LDLIBS)
LANGUAGE := -std=gnu11 -D_GNU_SOURCE -I. -I$(OUT) $(CPPFLAGS)
FLAGS := -Wall -Wextra $(WERROR) -pthread $(FLAGS_$(VARIANT)) $(CFLAGS)

# With computed gotos, gcc would merge the jumps that end the instructions, and guard each target.
# The loop gains nothing from being compiled again at each link.
ifeq ($(findstring clang,$(shell $(CC) --version 2>/dev/null)),)
$(OUT)/vm/interpreter.o: private FLAGS += \
	-fno-lto -fno-gcse -fno-crossjumping -fcf-protection=none -fno-stack-protector
endif

# The files that hold the transaction protocol stall at random in this variant.
YIELDING := $(wildcard kernel/*.c kernel/store/*.c) vm/pool.c vm/stored.c vm/copier.c
ifeq ($(VARIANT),yield)
$(YIELDING:%.c=$(OUT)/%.o): private FLAGS += -include test/history/yield.h
endif

SOURCES := $(sort $(shell find config vm compiler net kernel -name '*.c'))
GENERATED := $(patsubst %.y,$(OUT)/%.tab.c,$(wildcard compiler/*.y)) \
	$(patsubst %.l,$(OUT)/%.yy.c,$(wildcard compiler/*.l))
OBJECTS := $(SOURCES:%.c=$(OUT)/%.o) $(GENERATED:.c=.o)
# Here a model of the caches takes the place of ThreadSanitizer's library; see bench/README.md.
ifeq ($(VARIANT),coherence)
$(OBJECTS): private FLAGS += -fsanitize=thread --param tsan-instrument-func-entry-exit=0
OBJECTS += $(OUT)/bench/coherence/model.o
endif
UNIT_OBJECTS := $(patsubst %.c,$(OUT)/%.o,$(wildcard test/unit/*.c))
UNITS := $(patsubst %.o,%,$(filter %_test.o,$(UNIT_OBJECTS)))

# All cores are used unless -j says otherwise.
ifeq ($(MAKELEVEL)$(filter clean,$(MAKECMDGOALS)),0)
MAKEFLAGS += -j$(shell nproc)
endif
MAKEFLAGS += --no-builtin-rules --no-print-directory
export CC CPPFLAGS
SAY = $(if $(V),,@printf '%-5s %s\n' $1 $@;) mkdir -p $(@D);

.PHONY: all units generated run test bm002 lint coverage docs clean FORCE
.SECONDARY:
.DELETE_ON_ERROR:

all: $(OUT)/hydra
ifeq ($(VARIANT),release)
	@ln -sf release/hydra build/hydra
endif

units: $(UNITS)
generated: $(GENERATED)

run:
	@tools/packages install build
	@$(MAKE) all
	@sed -n 's/^telnet_port.*"\(.*\)" *: *\([0-9]*\).*/Connect with: telnet \1 \2   (Ctrl-C here stops the world)/p' \
		hydra.conf.example
	@exec $(OUT)/hydra hydra.conf.example

test:
	@tools/packages install build test
	@$(MAKE) all units
	@test/run $(OUT) $(TESTS)

bm002: all
	@cd bench/bm002 && ../../$(OUT)/hydra test.dgd

lint:
	@tools/packages check build test lint
	@$(MAKE) generated
	@tools/lint $(LANGUAGE)

coverage:
	@tools/packages check build test coverage
	@$(MAKE) VARIANT=coverage all units
	@find build/coverage -name '*.gcda' -delete
	test/run build/coverage $(or $(TESTS),test)
	@tools/coverage build/coverage

docs: $(OUT)/hydra
	$< --kfuns >$(OUT)/kfuns.md && mv $(OUT)/kfuns.md docs/kfuns.md

clean:
	rm -rf build

include packaging/rules.mk
include test/fuzz/rules.mk

# These two files change only when their text does, which rebuilds what depends on them.
REMEMBER = mkdir -p $(@D); echo '$1' | cmp -s - $@ || echo '$1' >$@
$(OUT)/flags: FORCE
	@test -e $@ || tools/packages check build
	@$(call REMEMBER,$(lastword $(CC)) $(LANGUAGE) $(FLAGS))
$(OUT)/objects: FORCE
	@$(call REMEMBER,$(OBJECTS) $(UNIT_OBJECTS) $(LDFLAGS) $(LIBS))

$(OUT)/hydra: $(OBJECTS) $(OUT)/objects
	$(call SAY,LINK) $(CC) $(FLAGS) $(LDFLAGS) -o $@ $(OBJECTS) $(LIBS)

# A unit test takes from this archive only what it uses.
$(OUT)/units.a: $(filter-out %/main.o %_test.o,$(OBJECTS) $(UNIT_OBJECTS)) $(OUT)/objects
	$(call SAY,AR) rm -f $@; $(AR) rcsT $@ $(filter %.o,$^)

$(OUT)/%_test: $(OUT)/%_test.o $(OUT)/units.a
	$(call SAY,LINK) $(CC) $(FLAGS) $(LDFLAGS) -o $@ $^ $$(pkg-config --libs check) $(LIBS)

$(OUT)/%.o: %.c $(OUT)/flags | $(GENERATED)
	$(call SAY,CC) $(CC) $(LANGUAGE) $(FLAGS) -MMD -MP -c -o $@ $<

$(OUT)/%.o: $(OUT)/%.c $(OUT)/flags | $(GENERATED)
	$(call SAY,CC) $(CC) $(LANGUAGE) $(FLAGS) -MMD -MP -c -o $@ $<

$(OUT)/%.tab.c: %.y | $(OUT)/flags
	$(call SAY,BISON) bison -Wall $(WERROR) -d -o $@ $<

$(OUT)/%.yy.c: %.l | $(OUT)/flags
	$(call SAY,FLEX) flex --header-file=$(@:.c=.h) -o $@ $<

-include $(OBJECTS:.o=.d) $(UNIT_OBJECTS:.o=.d)
