"""Entry point of `python -m pcacourse.cli`."""

import sys

from pcacourse.cli.main import main

sys.exit(main())
