"""What each operation means, and how far a right kernel may stray from it. One module for each family."""

from importlib import import_module
from pkgutil import iter_modules

for _module in iter_modules(__path__):  # a family registers its operations as it loads
    import_module(f"{__name__}.{_module.name}")
