# The microVM's first process. It runs before the guest has /proc or the host's /usr, so it is built
# without sanitizers and from only the common code that it uses.
GUEST_COMMON = arena buffer channel descriptors directories error files json listing parcel path \
	printable process protocol/message strings text units
GUEST_OBJECTS = $(patsubst %.c,$(BUILD)/obj/plain/%.o,$(wildcard src/guest/*.c) \
	$(GUEST_COMMON:%=src/common/%.c))
BINARY_guest = $(BUILD)/libexec/testcell/testcell-guest

all: $(BINARY_guest)
$(BINARY_guest) $(GUEST_OBJECTS): override SANITIZE =

$(BUILD)/obj/plain/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

$(BINARY_guest): $(GUEST_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -lcjson $(LDLIBS)
