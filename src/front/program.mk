PROGRAMS += front
BINARY_front = $(BUILD)/bin/testcell
EMBED_front = src/front/mcp/tools.json policy/sensitive-paths.txt policy/reruns.txt $(call files_below,src/front,*.css) $(call files_below,src/front,*.txt) \
	$(call files_below,src/front,*.sh) $(filter-out $(COMMON_EMBED),$(wildcard policy/schemas/*.json))
