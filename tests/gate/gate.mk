test-programs: $(BUILD)/tests/gate/decide
$(BUILD)/tests/gate/decide: $(BUILD)/obj/tests/gate/decide.o $(PARTS_front)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(LIBS_front) $(COMMON_LIBS) $(LDLIBS)
