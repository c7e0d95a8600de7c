"""Gradescope's /autograder folder, made from a real zip."""

import json
import zipfile

from graders.gradescope.package import write_package


def lay_out(root, package, files, metadata=None):
    root.mkdir(mode=0o700, parents=True)
    with zipfile.ZipFile(package) as archive:
        archive.extractall(root / "source")
    for folder in ("submission", "results"):
        (root / folder).mkdir()
    for name, text in files.items():
        (root / "submission" / name).parent.mkdir(parents=True, exist_ok=True)
        (root / "submission" / name).write_text(text, encoding="utf-8")
    (root / "submission_metadata.json").write_text(json.dumps(metadata) if metadata else "")
    return root


def package_of(assignment):
    path = assignment.course.root / f"{assignment.name}.zip"
    write_package(assignment, path)
    return path


def read_report(root):
    def refuse(word):
        raise ValueError(f"{word} is not JSON")

    return json.loads((root / "results/results.json").read_bytes(), parse_constant=refuse)


def by_problem(report, key="score"):
    """Our tests are named `Title (id)`, and stock otter's `id`."""
    tests = [test for test in report["tests"] if "score" in test]
    return {test["name"].split()[-1].strip("()"): test[key] for test in tests}


def planted(marker):
    """Files that stock otter, or a careless judge, would load. Each would create `marker`."""
    code = f"open({str(marker)!r}, 'w')\n"
    modules = ("numpy", "otter", "ipykernel_launcher", "sitecustomize", "tests/gradient")
    return {
        **{f"{name}.py": code for name in modules},
        ".OTTER_LOG": f"cbuiltins\nopen\n(V{marker}\nVw\ntR.",
        "otter_config.json": json.dumps({"plugins": ["sitecustomize.Plugin"], "debug": True}),
    }
