MODE ?= precommit

.PHONY: test
test:
	kernelproof run --mode $(MODE) --out results
