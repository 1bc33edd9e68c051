# A fuzz target is tests/fuzz/NAME.c, with its seeds in corpus/NAME. `make test` replays the seeds
# through a plain main(); `make fuzz` builds the targets with libFuzzer and runs each for a while.
FUZZ_TARGETS ?= $(filter-out replay,$(basename $(notdir $(wildcard tests/fuzz/*.c))))
FUZZ_SECONDS ?= 600
FUZZ_MAIN = $(BUILD)/obj/tests/fuzz/replay.o

# A target is linked with the program whose header it includes.
fuzzed_program = $(firstword $(shell sed -n 's,^.include "\(front\|inspect\|net\)/.*,\1,p' tests/fuzz/$(1).c))

define fuzz_rules
$(BUILD)/tests/fuzz/$(1): $(BUILD)/obj/tests/fuzz/$(1).o $(FUZZ_MAIN) $(PARTS_$(2))
	@mkdir -p $$(@D)
	$$(LINK) -o $$@ $$^ $(LIBS_$(2)) $(COMMON_LIBS) $$(LDLIBS)
fuzz-$(1): $(BUILD)/tests/fuzz/$(1)
	@mkdir -p $(BUILD)/corpus/$(1)
	$$< -max_total_time=$(FUZZ_SECONDS) -timeout=60 -print_final_stats=1 -verbosity=0 \
		-artifact_prefix=$(BUILD)/$(1)- $(BUILD)/corpus/$(1) tests/fuzz/corpus/$(1)
test-programs: $(BUILD)/tests/fuzz/$(1)
endef
$(foreach name,$(FUZZ_TARGETS),$(eval $(call fuzz_rules,$(name),$(call fuzzed_program,$(name)))))

.PHONY: fuzz $(FUZZ_TARGETS:%=fuzz-%)
fuzz:
	$(MAKE) CC=clang SANITIZE=1 BUILD=$(BUILD)/fuzz FUZZ_MAIN= LDFLAGS=-fsanitize=fuzzer \
		CFLAGS='-O1 -g -fsanitize=fuzzer-no-link' $(FUZZ_TARGETS:%=fuzz-%)
