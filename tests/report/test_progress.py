import sys
from types import SimpleNamespace

from factorzoo.report import progress


def logged(monkeypatch, reports):
    """Report one of these each second."""
    monkeypatch.setitem(sys.modules, "ipykernel", SimpleNamespace())  # Imported is not running.
    clock = SimpleNamespace(monotonic=lambda: second)
    monkeypatch.setattr(progress, "time", clock)
    second = 0
    with progress.progress_bar(True) as report:
        for arguments in reports:
            report(*arguments)
            second += 1


def test_later_stages_make_the_time_left_a_least_and_a_likely_one(monkeypatch, capsys):
    reports = [("Stage 4", done, 8, 232) for done in range(8)]
    reports += [("Stage 5", done, 100, 0) for done in range(100)]
    logged(monkeypatch, reports)
    assert capsys.readouterr().err.splitlines() == [
        "Stage 4: 62% done, at least 3 s left, perhaps 4 min.",
        "Stage 5: 57% done, at least 43 s left.",
    ]


def test_steps_that_share_a_count_share_its_pace(monkeypatch, capsys):
    logged(monkeypatch, [(f"Step {done}", done, 50) for done in range(50)])
    assert capsys.readouterr().err == "Step 5: 10% done, about 45 s left.\n"


def test_a_log_gets_an_estimate_once_a_minute(monkeypatch, capsys):
    logged(monkeypatch, [("Stage 2", done, 100) for done in range(100)])
    assert capsys.readouterr().err.splitlines() == [
        "Stage 2: 5% done, about 2 min left.",
        "Stage 2: 65% done, about 35 s left.",
    ]
