PROGRAMS += ask
BINARY_ask = $(BUILD)/libexec/testcell/testcell-ask
LIBS_ask = -lcurl
