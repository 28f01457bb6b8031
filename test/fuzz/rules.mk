# make fuzz       builds the libFuzzer targets with clang and runs each; FUZZ=... goes to test/fuzz/run
FUZZ_CC ?= clang
FUZZ_OBJECTS := $(patsubst %.c,$(OUT)/%.o,$(wildcard test/fuzz/*.c))
FUZZERS := $(patsubst %.o,%,$(filter %_fuzz.o,$(FUZZ_OBJECTS)))

.PHONY: fuzz fuzzers
fuzz:
	@tools/packages check build fuzz
	@$(MAKE) VARIANT=fuzz CC="$(FUZZ_CC)" fuzzers
	test/fuzz/run $(FUZZ)

fuzzers: $(FUZZERS)

# Optimising the instrumented loop takes clang minutes.
build/fuzz/vm/interpreter.o: private FLAGS += -O0

$(OUT)/fuzzers.a: $(filter-out %/main.o %_fuzz.o,$(OBJECTS) $(FUZZ_OBJECTS)) $(OUT)/objects
	$(call SAY,AR) rm -f $@; $(AR) rcsT $@ $(filter %.o,$^)

# Nothing refers to a kfun by name, so all of the archive is linked.
$(OUT)/%_fuzz: $(OUT)/%_fuzz.o $(OUT)/fuzzers.a
	$(call SAY,LINK) $(CC) $(FLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $< \
		-Wl,--whole-archive $(OUT)/fuzzers.a -Wl,--no-whole-archive $(LIBS)

-include $(FUZZ_OBJECTS:.o=.d)
