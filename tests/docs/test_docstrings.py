"""Each public function's docstring has an example, which runs beside the demo's inputs."""

import doctest
import inspect
import shutil

import pytest

import factorzoo

FUNCTIONS = [name for name in factorzoo.__all__ if inspect.isfunction(getattr(factorzoo, name))]


@pytest.mark.parametrize("name", [*FUNCTIONS, "Source", "Search"])
def test_the_example_runs(name, demo_folder, tmp_path, monkeypatch):
    shutil.copytree(demo_folder / "inputs", tmp_path / "demo" / "inputs")
    monkeypatch.chdir(tmp_path)
    text = inspect.getdoc(getattr(factorzoo, name))
    example = doctest.DocTestParser().get_doctest(text, {"factorzoo": factorzoo}, name, None, 0)
    assert example.examples
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example).failed == 0
