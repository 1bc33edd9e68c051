-include src/inspect/syntax/grammars.mk

PROGRAMS += inspect
BINARY_inspect = $(BUILD)/libexec/testcell/testcell-inspect
OBJECTS_inspect = $(GRAMMAR_OBJECTS)
LIBS_inspect = -lexpat
EMBED_inspect = $(sort $(shell find src/inspect -type f -path '*/scripts/*' ! -path '*/__pycache__/*')) \
	$(call files_below,policy/danger,*) policy/schemas/config.json policy/steps.txt
