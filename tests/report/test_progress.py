import sys
from types import SimpleNamespace

from factorzoo.report import progress


def test_a_log_gets_an_estimate_once_a_minute(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "ipykernel", SimpleNamespace())  # Imported is not running.
    clock = SimpleNamespace(monotonic=lambda: second)
    monkeypatch.setattr(progress, "time", clock)
    second = 0
    with progress.progress_bar(True) as report:
        for second in range(100):
            report("Stage 2", second, 100)
    assert capsys.readouterr().err.splitlines() == [
        "Stage 2: 5% done, about 2 min left.",
        "Stage 2: 65% done, about 35 s left.",
    ]
