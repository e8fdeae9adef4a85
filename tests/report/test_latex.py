"""Any table fits the page and keeps all its cells, whatever its size and its names."""

import random
import re

import polars as pl

from factorzoo.report.document import render_document
from factorzoo.report.latex import render_latex
from factorzoo.report.page import Column, Fact, Page, Section, TableView
from factorzoo.report.references import BAILEY_LOPEZ_DE_PRADO, Work
from tests.report.test_page import VIEW
from tests.report.typesetting import faults, faults_of_tables

MULLER = Work(
    "Müller, P.; Parmigiani, G.; Rice, K.",
    2007,
    "FDR and Bayesian multiple comparisons rules",
    "Bayesian Statistics 8, Oxford University Press",
)
WORDS = [
    *("alpha", "t", "Sharpe ratio, a year", "ChangeInRecommendation", "ret_12_1", "W" * 70),
    *(
        "[a]&#{}\\~^$%",
        "*",
        "--max-size",
        "a\nb\x00",
        "Größe ąę",
        "动量",
        "Ωβ̂²≥½",
        "🙂",
        "bobo" * 9,
    ),
    "zero_trades_252d_" * 5,
]


def random_view(seed):
    draw = random.Random(seed)
    rows, count = draw.choice([0, 1, 5, 18, 24, 38, 70]), draw.choice([1, 2, 5, 8, 12, 25])

    def text(most):
        return " ".join(
            draw.choices(WORDS[: draw.choice([5, len(WORDS)])], k=draw.randint(1, most))
        )

    frame = {"panel": pl.Series(draw.choices([text(3), text(9)], k=rows), dtype=pl.String)}
    frame["t"] = pl.Series([draw.gauss(0, 9) for _ in range(rows)], dtype=pl.Float64)
    columns, group = {}, ""
    for place in map(str, range(count)):
        group = draw.choice([group, group, "", text(3)])
        if place == "0" or draw.random() < 0.1:
            most = draw.choice([1, 1, 4, 80 if rows < 6 else 4])
            frame[place] = pl.Series([text(most) for _ in range(rows)], dtype=pl.String)
        else:
            scale = draw.choice([1, 1, 1, 100, 1e9, 1e80])
            frame[place] = frame["t"] * scale
        below = draw.choice([None, None, "t"]) if seed % 2 else None
        columns[place] = Column(
            text(3), draw.choice([".2f", ".0%", ",.0f"]), below=below, group=group
        )
    panel = draw.choice([None, "panel"])
    return TableView(f"t{seed}", text(12), pl.DataFrame(frame), columns, text(40), panel)


def test_random_tables_fit_a_page(tmp_path):
    assert faults_of_tables([render_latex(random_view(seed)) for seed in range(60)], tmp_path) == []


def test_a_document_of_awkward_text_compiles(tmp_path):
    text = " ".join(WORDS)
    blocks = [text, *map(random_view, range(60, 70))]
    cited = [BAILEY_LOPEZ_DE_PRADO, MULLER]
    facts = [Fact(word, word, text) for word in WORDS[:3]]
    page = Page(text, text, facts, WORDS, [Section(text, blocks)], methods=text, references=cited)
    document = render_document(page, "scan")
    (tmp_path / "report.tex").write_text(document, encoding="utf-8")
    assert "López de Prado, M. (2014)" in document and r"\section{Methods}" in document
    assert faults(tmp_path / "report.tex") == []


def test_estimates_stand_over_their_t_statistics_with_their_points_aligned():
    latex = render_latex(VIEW, "vet")
    rows = [line for line in latex.splitlines() if re.search(r"Panel|\d[.,]\d\d", line)]
    assert rows == [
        r"\multicolumn{2}{@{}l@{}}{\itshape Panel A: value} \\*",
        r"Alpha & $-$0.500 \\*",
        r" & ($-$2.00)\hspace{0.11em} \\[2pt]",
        r"Months & 1,200\phantom{.000} \\",
        r"\multicolumn{2}{@{}l@{}}{\itshape Panel B: size} \\*",
        r"Alpha & 0.250 \\*",
        r" & (1.00)\hspace{0.11em} \\[2pt]",
    ]
    assert r"\label{tab:vet-fits}" in latex and r"\cmidrule(l){2-2}" in latex


def test_type_shrinks_a_little_and_then_the_table_is_split_with_nothing_lost():
    def latex(count):
        numbers = {f"c{i}": [100.25 + i] for i in range(count)}
        frame = pl.DataFrame({"name": ["momentum"], **numbers})
        return render_latex(
            TableView("", "", frame, {name: Column(name) for name in frame.columns})
        )

    assert r"\small" in latex(9) and r"\footnotesize" in latex(10) and "{9}{11}" in latex(11)
    assert latex(11).count("momentum") == 1 and latex(30).count("momentum") == 3
    assert re.findall(r"1\d\d\.25", latex(30)) == [f"{100 + i}.25" for i in range(30)]


def test_panels_too_wide_together_each_keep_their_own_columns():
    sides = ("f", 1), ("q", -1)
    own = {f"{side}{i}": [100.25 + i, None][::step] for side, step in sides for i in range(8)}
    frame = pl.DataFrame({"name": ["value"] * 2, "model": ["FF", "q"], **own})
    columns = {name: Column(name) for name in ("name", *own)}
    first, second = render_latex(TableView("", "", frame, columns, panel="model")).split("medskip")
    assert "Panel A: FF" in first and "Panel B: q" in second
    assert "{f7}" in first and "{q0}" not in first and "{q0}" in second and "{f7}" not in second
    assert "--" not in first + second


def test_a_t_statistic_stays_under_its_estimate_beside_long_prose():
    words = [f"word{i}" for i in range(40)]
    frame = pl.DataFrame({"about": [" ".join(words)], "alpha": [0.5], "t": [2.0]})
    columns = {"about": Column("About"), "alpha": Column("Alpha", below="t")}
    latex = render_latex(TableView("", "", frame, columns))
    upper, lower = (line for line in latex.splitlines() if "word" in line)
    assert "0.50" in upper and "parbox" not in upper and "(2.00)" in lower
    assert re.findall(r"word\d+", latex) == words


def test_the_text_gives_the_number_of_a_table_in_the_appendix():
    def view(name, rows):
        return TableView(name, name, pl.DataFrame({"x": range(rows)}), {"x": Column("x")})

    blocks = [view("long", 50), view("short", 2), view("longer", 60)]
    document = render_document(Page("", "", [Fact("a", "1")], (), [Section("", blocks)]), "scan")
    assert re.findall(r"label\{tab:scan-(\w+)", document) == ["headline", "short", "long", "longer"]
    assert re.findall(r"Table (\d), in the appendix: (\w+)", document) == [
        ("3", "long"),
        ("4", "longer"),
    ]
