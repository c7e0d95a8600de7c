"""What the zip's run_otter.py calls: `run_otter.py gradescope|otter|reference FOLDER`."""

import os
import sys
import time
from pathlib import Path

from graders.errors import GraderError


def main() -> None:
    started = time.monotonic()
    # As the command line does, before NumPy loads, so that every door adds in the same order.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")
    from graders.gradescope.autograder import Autograder

    task, folder = sys.argv[1:]
    tasks = {
        "gradescope": Autograder.for_gradescope,
        "otter": Autograder.for_otter,
        "reference": Autograder.check_reference,
    }
    try:
        tasks[task](Autograder(Path(folder), started))
    except GraderError as error:
        sys.exit(f"Error: {error}")
