"""`python -m glmreport`."""

import sys

from glmreport.cli import main

if __name__ == "__main__":
    sys.exit(main())
