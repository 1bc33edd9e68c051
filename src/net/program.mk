PROGRAMS += net
BINARY_net = $(BUILD)/libexec/testcell/testcell-net
LIBS_net = -lseccomp -lcap
