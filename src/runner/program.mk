PROGRAMS += runner
BINARY_runner = $(BUILD)/bin/testcell-run
OBJECTS_runner = $(BUILD)/generated/seccomp_filter.o
LIBS_runner = -lcap -lmnl

# Compiling the filter at each start would cost a third of the whole start-up.
$(BUILD)/generated/compile_seccomp: $(BUILD)/obj/src/build/compile_seccomp.o $(BUILD)/obj/common.a
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -lseccomp

$(BUILD)/generated/seccomp_filter.o: $(BUILD)/generated/compile_seccomp policy/seccomp.rules
	$^ > $(@:.o=.c)
	$(COMPILE) -c -o $@ $(@:.o=.c)
