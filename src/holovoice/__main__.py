import sys

from holovoice.cli._main import main

sys.exit(main())
