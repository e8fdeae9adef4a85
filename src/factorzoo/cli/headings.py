"""Arrange `--help`: the commands by the user's question, and long lists of options by subject."""

from typing import Any

from typer.core import TyperCommand, TyperGroup

QUESTIONS = {
    "Does my signal sort stocks, after costs?": "sort",
    "Is the best of my backtests luck?": "audit",
    "Should I believe this signal?": "vet",
    "Which of a zoo will last?": "rank",
    "Which does a benchmark explain?": "scan evaluate walk-forward robustness",
    "Which few span the rest?": "select",
    "What should I hold?": "combine",
    "What is the prior for a new predictor?": "base-rate simulate",
    "Where do I get data?": "demo fetch build-panel",
}

# An option that is not listed here is shown under "Method".
_SUBJECTS = {
    "Data": "zoo benchmark factors model catalog test_assets previous standard_errors signed macro "
    "macro_volatility macro_growth crsp_daily french french_daily compustat links delistings",
    "Months": "start end as_of test_start subperiods",
    "The candidate": "name direction published mean t sample_months tried trials",
    "A stock panel": "id month returns timing returns_file prices weight size group spread "
    "unadjusted_price min_price min_stocks",
    "Portfolios": "portfolio weight_cap breakpoints within target_volatility max_weight",
    "Costs": "cost trade_cost",
    "Method": "",
    "Output and computing": "out export progress threads cluster help",
}
_SUBJECT_OF = {name: subject for subject, names in _SUBJECTS.items() for name in names.split()}
_OPTIONS_IN_ONE_LIST = 10


class ByQuestion(TyperGroup):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        unlisted = dict(self.commands)
        longest = max(map(len, unlisted))
        for question, names in (*QUESTIONS.items(), ("More", " ".join(unlisted))):
            rows = [
                (name.ljust(longest), unlisted.pop(name).get_short_help_str(200))
                for name in names.split()
                if name in unlisted
            ]
            _section(formatter, question if question.endswith("?") else f"{question}:", rows)
        _section(formatter, "Options:", [x.get_help_record(ctx) for x in self.get_params(ctx)])


class BySubject(TyperCommand):
    """Arguments are shown as written: Typer would add brackets, dots and their Python types."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = [x for x in self.get_params(ctx) if x.param_type_name == "argument"]
        return [*(str(argument.metavar) for argument in arguments), "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        parameters = self.get_params(ctx)
        sections: dict[str, list[Any]] = {name: [] for name in ("Arguments", "Options", *_SUBJECTS)}
        for parameter in parameters:
            subject = _SUBJECT_OF.get(parameter.name or "", "Method")
            record = parameter.get_help_record(ctx)
            if record and parameter.param_type_name == "argument":
                subject, record = "Arguments", (str(parameter.metavar), record[1])
            elif len(parameters) <= _OPTIONS_IN_ONE_LIST:
                subject = "Options"
            sections[subject].append(record)
        for subject, rows in sections.items():
            _section(formatter, f"{subject}:", rows)


def _section(formatter: Any, heading: str, rows: list[Any]) -> None:
    if rows:
        formatter.write(f"\n{heading}\n")
        with formatter.indentation():
            formatter.write_dl(rows, col_max=24)
