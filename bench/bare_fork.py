"""The floor: fork a warm Python and run each notebook's cells, with no wall and no checks."""

import gc
import json
import os
import sys
import time

import matplotlib.pyplot as plt
import pandas  # noqa: F401
import scipy.stats  # noqa: F401


def run_cells(path: str) -> None:
    with open(path, encoding="utf-8") as file:  # noqa: PTH123
        names: dict[str, object] = {}
        for cell in json.load(file)["cells"]:
            exec(cell["source"], names)


if __name__ == "__main__":
    plt.switch_backend("agg")
    run_cells(sys.argv[1])
    plt.close("all")
    gc.freeze()
    start = time.perf_counter()
    for notebook in sys.argv[1:]:
        if child := os.fork():
            assert os.waitpid(child, 0)[1] == 0
        else:
            run_cells(notebook)
            os._exit(0)
    print((time.perf_counter() - start) / len(sys.argv[1:]))
