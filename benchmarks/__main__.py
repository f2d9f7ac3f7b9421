"""Time glmreport beside its baselines, on simulated data, and print Markdown tables."""

import argparse
import platform
from importlib import import_module

from glmreport.environment import usable_cores

SECTIONS = (
    "bootstrap",
    "averages",
    "large",
    "imputation",
    "functions",
    "sections",
    "multilevel",
    "surveys",
    "mediation",
    "reading",
    "commands",
    "app",
)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)} (default: all)")
    names = parser.parse_args().sections or SECTIONS
    if unknown := [name for name in names if name not in SECTIONS]:
        parser.error(f"there is no section {unknown[0]!r}; choose from {', '.join(SECTIONS)}")
    print(f"Python {platform.python_version()} on {usable_cores()} {platform.machine()} cores.")
    for name in names:
        section = import_module(f"benchmarks.{name}")
        print(f"\n## {name.capitalize()}\n\n{section.__doc__}\n", flush=True)
        section.run()


if __name__ == "__main__":
    main()
