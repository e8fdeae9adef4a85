"""What the table says about one option, and the rules that many options share."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from factorzoo.options.rules import Names, Number, Rule, Text


@dataclass(frozen=True)
class Option:
    """`help_in` has another line of help for the commands in which there is more to say."""

    default: Any
    rule: Rule
    help: str
    help_in: Mapping[str, str] = field(default_factory=dict)


COLUMN = Text("COLUMN")
NAMES = Names("A,B,...")
SHARE = Number(0, 1, open=(0, 1), hint="For 20%, write 0.2.")
POSITIVE = Number(0, open=(0, math.inf))
RETURN = Number(0, hint="It is in % a month.")
