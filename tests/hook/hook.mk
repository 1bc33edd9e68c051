# The hook under the agents' newest clients. They take about 800 MB, so no other target installs them.
AGENT_CLIENTS = @anthropic-ai/claude-code @openai/codex @google/gemini-cli

.PHONY: test-agents
test-agents: all
	npm install --prefix $(BUILD)/agents --no-audit --no-fund $(AGENT_CLIENTS)
	TESTCELL_BUILD=$(abspath $(BUILD)) TESTCELL_TEST_AGENTS=$(abspath $(BUILD))/agents \
		$(PYTHON) -m pytest -m slow tests/hook
