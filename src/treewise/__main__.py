import sys

from treewise.cli import main

sys.exit(main())
