"""Time verify, and print the tables of docs/speed.md.

PEERS is the environment that yardstick/install-peers made. The peers' results are kept in the
folder PEER_RESULTS, by default build/peers, and are used again until they are deleted.
"""

import argparse
import contextlib
import os
import platform
import tempfile

import psutil
from boxes import boxes
from interfaces import audits, features, files, memory, networks, startup

SECTIONS = {f.__name__: f for f in (boxes, startup, features, files, audits, memory, networks)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    names = parser.parse_args().sections or SECTIONS
    if unknown := [name for name in names if name not in SECTIONS]:
        parser.error(f"no section {unknown[0]}; there are {', '.join(SECTIONS)}")
    for variable in filter(os.environ.get, ("PEERS", "PEER_RESULTS")):
        os.environ[variable] = os.path.abspath(os.environ[variable])
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package is compiled.
    print(
        f"Measured on {os.cpu_count()} {platform.machine()} cores with "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB of memory, under {platform.system()} "
        f"and Python {platform.python_version()}."
    )
    for name in names:
        print(f"\n### {SECTIONS[name].__doc__}\n", flush=True)
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            SECTIONS[name]()


if __name__ == "__main__":
    main()
