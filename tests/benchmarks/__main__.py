"""`python -m tests.benchmarks [NAME...]` runs every bench_NAME.py here, or the named ones."""

import compileall
import importlib
import os
import sys
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = "1"
for package in "monitor", "storage":  # as an installation does
    compileall.compile_dir(package, quiet=1)

for name in sys.argv[1:] or sorted(p.stem[6:] for p in Path(__file__).parent.glob("bench_*.py")):
    module = importlib.import_module(f"tests.benchmarks.bench_{name}")
    print(f"\n{module.__doc__}", flush=True)
    module.main()
