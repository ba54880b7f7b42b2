"""rigs/run.py, with its options, on dryers whose equations differ, and with their own limits."""

import importlib
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from testbed import physical_dryers

if __name__ == "__main__":
    sys.modules["physics"] = physical_dryers
    sys.path.insert(0, str(Path(__file__).with_name("rigs")))
    run = importlib.import_module("run")
    run.KINDS = ("radiant", "sticky", "bed", "room")
    run.REQUIRED |= {"error ratio": 0.75, "worst error ratio": 1.5, "worst tuning_s": 3 * 3600}
    sys.exit(run.main())
