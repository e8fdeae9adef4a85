"""Compile LaTeX as a user would, and say what went wrong."""

import os
import re
import shutil
import subprocess

import pytest

# A journal's page, and only the packages that the docs ask for.
PAPER = r"""\documentclass[12pt,a4paper]{article}\usepackage[margin=1in]{geometry}
\usepackage{booktabs,longtable}\begin{document}"""
_FAULT = r"(?m)^(?:! .*|Overfull .*|.*too large.*|Missing character.*|.*multiply.defined.*)"


def need_tex():
    if not shutil.which("pdflatex"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "no TeX: pdflatex is not on the PATH"
        )


def faults(file):
    """The errors and overfull boxes of one run of pdflatex, each with the line that it names."""
    need_tex()
    command = ["pdflatex", "-interaction=nonstopmode", "-draftmode", file.name]
    done = subprocess.run(command, cwd=file.parent, capture_output=True, timeout=200)
    found = re.findall(_FAULT, file.with_suffix(".log").read_text(errors="replace"))
    assert found or done.returncode == 0
    source = file.read_text(encoding="utf-8").split("\n")
    places = [re.search(r"lines? (\d+)", fault) for fault in found]
    return [(x, at and source[int(at[1]) - 1][:200]) for x, at in zip(found, places, strict=True)]


def faults_of_tables(tables, folder):
    text = PAPER + "\\clearpage\n".join(tables) + r"\end{document}"
    (folder / "tables.tex").write_text(text, encoding="utf-8")
    return faults(folder / "tables.tex")
