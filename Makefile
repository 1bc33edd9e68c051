# `make` builds, `make demo` shows the gate at work, `make test` runs the tests.

BUILD ?= build
CFLAGS ?= -O2 -g
PYTHON ?= /usr/bin/python3

# The packager's CFLAGS, CPPFLAGS and LDFLAGS come last, so they win.
FORTIFY = $(if $(findstring _FORTIFY_SOURCE,$(CPPFLAGS) $(CFLAGS)),,-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
INCLUDES = -D_GNU_SOURCE -Iinclude -Isrc -I$(BUILD)/generated
WARNINGS = -Wall -Wextra -Wshadow -Wformat=2 -Wmissing-prototypes -Wvla $(if $(WERROR),-Werror)
HARDENING = -fPIE -fstack-protector-strong -fstack-clash-protection
SANITIZERS = $(if $(SANITIZE),-fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all,$(FORTIFY))
COMPILE = $(CC) -std=gnu11 $(INCLUDES) $(WARNINGS) $(HARDENING) $(SANITIZERS) $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) -pie $(SANITIZERS) -Wl,--as-needed,-z,relro,-z,now $(CFLAGS) $(LDFLAGS)

# A program is a folder of src/. Its program.mk adds the folder's name to PROGRAMS and sets:
#   BINARY_name  where it goes   LIBS_name  what it links   EMBED_name  the files built into it
PROGRAMS :=
COMMON_LIBS = -lcjson -lsodium
COMMON_EMBED = $(wildcard policy/profiles/*.json policy/schemas/policy.json policy/languages.txt)

files_below = $(sort $(shell find $(1) -type f -name '$(2)' 2>/dev/null))
objects_of = $(patsubst %.c,$(BUILD)/obj/%.o,$(call files_below,src/$(1),*.c))

.PHONY: all clean
.DELETE_ON_ERROR:
all:

include $(wildcard src/*/program.mk)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

$(BUILD)/obj/%.a:
	@rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/obj/common.a: $(call objects_of,common)

# All but main() goes into an archive, which unit tests and fuzzers link too.
define program_rules
PARTS_$(1) = $(BUILD)/obj/$(1).a $(BUILD)/obj/common.a $(BUILD)/generated/$(1)_embedded.o $(OBJECTS_$(1))
all: $(BINARY_$(1))
$(BUILD)/obj/$(1).a: $(filter-out %/$(1)/main.o,$(call objects_of,$(1)))
$(BUILD)/generated/$(1)_embedded.o: src/build/embed.sh $(COMMON_EMBED) $(EMBED_$(1))
	@mkdir -p $$(@D)
	src/build/embed.sh $(COMMON_EMBED) $(EMBED_$(1)) > $$(@:.o=.c)
	$$(COMPILE) -c -o $$@ $$(@:.o=.c)
$(BINARY_$(1)): $(call objects_of,$(1)) $$(filter-out %/$(1).a,$$(PARTS_$(1)))
	@mkdir -p $$(@D)
	$$(LINK) -o $$@ $$^ $(LIBS_$(1)) $(COMMON_LIBS) $$(LDLIBS)
$(BUILD)/tests/unit/$(1)/%: $(BUILD)/obj/tests/unit/$(1)/%.o $$(PARTS_$(1))
	@mkdir -p $$(@D)
	$$(LINK) -o $$@ $$^ $(LIBS_$(1)) $(COMMON_LIBS) $$(LDLIBS)
endef
$(foreach program,$(PROGRAMS),$(eval $(call program_rules,$(program))))

include $(wildcard src/build/*.mk src/packaging/*.mk tests/*.mk tests/*/*.mk)

clean:
	rm -rf $(BUILD)

-include $(call files_below,$(BUILD)/obj,*.d)
