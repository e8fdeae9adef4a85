"""Make the API page show the values of defaults, and the docstrings' examples as code."""

import inspect
import re
from typing import Any

import griffe


class Readable(griffe.Extension):
    def on_instance(self, *, obj: griffe.Object, **_: Any) -> None:
        if obj.docstring:  # Only under the plural does Griffe expect a doctest.
            obj.docstring.value = re.sub(r"(?m)^Example:$", "Examples:", obj.docstring.value)

    def on_function_instance(self, *, func: griffe.Function, **_: Any) -> None:
        for parameter in func.parameters:
            if "DEFAULTS[" in str(parameter.default):
                running = inspect.signature(griffe.dynamic_import(func.path))
                parameter.default = repr(running.parameters[parameter.name].default)
