"""Tables for a paper. They need the booktabs package, and long ones longtable."""

import unicodedata

from factorzoo.report.page import TableView

_ROWS_ON_A_PAGE = 40
_PROSE_LENGTH = 36
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"


def _greek_command(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    return rf"$\{name.title() if letter.isupper() else name}$"


_ESCAPES = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        **{letter: _greek_command(letter) for letter in _GREEK},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # After a line break these would be read as its options.
        "[": "{[}",
        "*": "{*}",
        "\n": " ",
        "\r": " ",
        "−": "$-$",
        "–": "--",
        "≤": r"$\leq$",
        "≥": r"$\geq$",
        "≈": r"$\approx$",
        "√": r"$\surd$",
        "∩": r"$\cap$",
        "′": "$'$",
        "²": "$^2$",
        "ᵢ": "$_i$",
        "\N{COMBINING MACRON}": r"\llap{\={}}",
        "\N{COMBINING CIRCUMFLEX ACCENT}": r"\llap{\^{}}",
    }
)


def escape(text: str) -> str:
    return text.translate(_ESCAPES)


def render_latex(view: TableView) -> str:
    rows = view.text_rows()

    def alignment(index: int, name: str) -> str:
        prose = any(len(row[index]) > _PROSE_LENGTH for row in rows)
        return "r" if view.is_numeric(name) else r"p{0.3\linewidth}" if prose else "l"

    def line(cells: list[str]) -> str:
        return " & ".join(map(escape, cells)) + r" \\"

    alignments = "".join(alignment(i, name) for i, name in enumerate(view.text_columns))
    caption = rf"\caption{{{escape(view.caption)}}}\label{{tab:{view.name}}}"
    head = [r"\toprule", line([column.label for column in view.text_columns.values()]), r"\midrule"]
    body = []
    for title, group in view.row_groups():
        if title:
            span = len(view.text_columns)
            body.append(rf"\addlinespace\multicolumn{{{span}}}{{l}}{{\emph{{{escape(title)}}}}} \\")
        for row in group:
            body.append(line([row[name].text for name in view.text_columns]))
            if any(below := [row[name].below for name in view.text_columns]):
                body.append(line(below))
    body.append(r"\bottomrule")
    note = [rf"\par\smallskip{{\footnotesize {escape(view.note)}\par}}"] if view.note else []
    if len(rows) > _ROWS_ON_A_PAGE:
        top = [rf"\begin{{longtable}}{{{alignments}}}", caption + r" \\", *head, r"\endfirsthead"]
        lines = [*top, *head, r"\endhead", *body, r"\end{longtable}", *note]
    else:
        top = [
            r"\begin{table}",
            r"\centering\small",
            caption,
            rf"\begin{{tabular}}{{{alignments}}}",
        ]
        lines = [*top, *head, *body, r"\end{tabular}", *note, r"\end{table}"]
    return "\n".join(lines) + "\n"
