"""Run a notebook in a real Jupyter kernel in which our own package cannot be imported."""

import nbclient
import nbformat

_WITHOUT_US = "import sys\nsys.modules['graders'] = sys.modules['pydantic'] = None"
# One draw in fifty leaves the lab's perturbed matrix exactly singular.
_SEEDED = "__import__('numpy').random.seed(0)"


def run_in_jupyter(text, folder):
    """The text of each self-check's output, by problem; and the errors of any cell."""
    notebook = nbformat.reads(text, as_version=4)
    nbformat.validate(notebook)
    notebook.cells.insert(0, nbformat.v4.new_code_cell(f"{_WITHOUT_US}\n{_SEEDED}"))
    resources = {"metadata": {"path": str(folder)}}
    nbclient.NotebookClient(notebook, allow_errors=True, timeout=120, resources=resources).execute()
    checks, errors = {}, []
    for cell in notebook.cells:
        outputs = cell.get("outputs", [])
        errors += [f"{out.ename}: {out.evalue}" for out in outputs if out.output_type == "error"]
        if cell.source.startswith("grader.check("):
            shown = (out.get("data", {}) for out in outputs)
            texts = (data.get("text/latex", data.get("text/plain", "")) for data in shown)
            checks[cell.source.split('"')[1]] = "\n".join(texts)
    return checks, errors
