"""Colours that colour-blind readers can tell apart (Okabe and Ito's), and the figures' look."""

from typing import Any

BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
RED = "#D55E00"
SKY = "#56B4E9"
PINK = "#CC79A7"
BLACK = "#222222"
GREY = "#8A8F98"
PALE = "#E4E6EA"

CYCLE = (BLUE, ORANGE, GREEN, RED, SKY, PINK, BLACK)
STATUS = {"remaining": BLUE, "spanned": ORANGE, "removed": SKY, "untested": GREY}

RC: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": GREY,
    "axes.formatter.useoffset": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "font.size": 9.5,
    "grid.color": PALE,
    "legend.frameon": False,
    "lines.linewidth": 1.5,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "factorzoo",
    # A name such as a$b$c is text, not mathematics.
    "text.parse_math": False,
    "text.usetex": False,
    "xtick.color": BLACK,
    "ytick.color": BLACK,
}
