"""`python -m holovoice`, which is the same as `holovoice`."""

import sys

from holovoice.cli._main import main

sys.exit(main())
