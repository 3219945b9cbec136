import sys

from kernelproof.cli.parser import main

sys.exit(main())
