# The tree-sitter runtime and grammars. grammars.sh fetches, verifies, compiles and caches them.
#   GRAMMAR_TARBALLS  a directory that holds the pinned tarballs, for an offline build

GRAMMAR_PINS = $(wildcard src/inspect/syntax/*.pin src/inspect/languages/*/grammar.pin)
GRAMMARS := $(shell cut -d ' ' -f 1 $(GRAMMAR_PINS))
GRAMMAR_OBJECTS = $(GRAMMARS:%=$(BUILD)/grammars/%.o)
GRAMMAR_HEADER = $(BUILD)/generated/tree_sitter/api.h
GRAMMAR_INPUTS = src/inspect/syntax/grammars.sh $(GRAMMAR_PINS)
GRAMMAR_TOOL = GRAMMAR_PINS='$(GRAMMAR_PINS)' GRAMMAR_TARBALLS='$(GRAMMAR_TARBALLS)' src/inspect/syntax/grammars.sh
# Without our warnings and sanitizers, so that every kind of build shares one cached copy.
GRAMMAR_CFLAGS ?= -O2 $(HARDENING) $(filter -m% -fcf-protection%,$(CFLAGS))

$(GRAMMAR_HEADER): $(GRAMMAR_INPUTS)
	@mkdir -p $(@D)
	$(GRAMMAR_TOOL) header $@

$(BUILD)/grammars/%.o: $(GRAMMAR_INPUTS)
	@mkdir -p $(@D)
	$(GRAMMAR_TOOL) object $@ $* '$(CC)' $(GRAMMAR_CFLAGS)

$(call objects_of,inspect) $(patsubst %.c,$(BUILD)/obj/%.o,$(call files_below,tests,*.c)): | $(GRAMMAR_HEADER)

.PHONY: grammar-tarballs
grammar-tarballs:
	$(GRAMMAR_TOOL) tarballs $(BUILD)/grammar-tarballs
