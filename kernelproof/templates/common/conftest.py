pytest_plugins = ["kernelproof.validation.plugin"]
