"""A function's options and description, read from its source so that `--help` imports nothing."""

import ast
import re
from typing import NamedTuple

from factorzoo.options.table import flag
from factorzoo.registry import source_file


class Signature(NamedTuple):
    """`text` is the docstring above its `Args`, with the options in it written as flags."""

    text: str
    options: list[str]
    required: set[str]


def read_signature(name: str, module: str) -> Signature:
    tree = ast.parse(source_file(module).read_bytes())
    function = next(x for x in ast.walk(tree) if isinstance(x, ast.FunctionDef) and x.name == name)
    given = function.args
    positional = [each.arg for each in given.args if each.arg not in ("self", "cls")]
    keywords = dict(zip((each.arg for each in given.kwonlyargs), given.kw_defaults, strict=True))
    required = set(positional[: len(positional) - len(given.defaults)])
    required |= {option for option, default in keywords.items() if default is None}

    def as_flag(quoted: re.Match[str]) -> str:
        return flag(quoted[1]) if quoted[1] in keywords else quoted[0]

    description = (ast.get_docstring(function) or "").partition("\nArgs:")[0]
    return Signature(re.sub(r"`(\w+)`", as_flag, description), [*positional, *keywords], required)
