"""Run every benchmark in turn, with these options. Each script also runs alone."""

import subprocess
import sys
from pathlib import Path

from timing import common_options

SCRIPTS = (
    *("reading", "louvain", "pool", "sbm", "blocks", "analyses", "detect", "quality"),
    *("records", "points", "daily", "plots", "commands", "growth", "memory"),
)

if __name__ == "__main__":
    common_options(__doc__).parse_args()
    failed = []
    for name in SCRIPTS:
        print(f"\n== {name}", flush=True)
        script = Path(__file__).with_name(f"{name}.py")
        if subprocess.run([sys.executable, script, *sys.argv[1:]], check=False).returncode:
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else None)
