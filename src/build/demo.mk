.PHONY: demo
demo:
	src/build/setup.sh demo
	$(MAKE) -j$(JOBS) all
	@src/build/demo.sh $(abspath $(BINARY_front))
