MODE ?= precommit
CFLAGS ?= -O2 -Wall
HEADERS := $(shell kernelproof include)

.PHONY: test
test: libkernels.so
	kernelproof run --mode $(MODE) --out results

libkernels.so: kernels.c
	$(CC) $(CFLAGS) -shared -fPIC -I"$(HEADERS)" $< -o $@ -lm
