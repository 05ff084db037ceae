from types import SimpleNamespace

from kinsense.core import progress


def test_long_tasks_are_logged_at_intervals_without_a_terminal(capsys, monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: now)
    monkeypatch.setattr(progress, "time", clock)
    now = 100
    with (
        progress.show_progress(),
        progress.report_task("Tagging", 8) as advance,
        progress.report_task("Reading"),
    ):
        for _ in range(7):
            now += 10
            advance(1)
    assert capsys.readouterr().err == "Tagging: 38%; Reading: 0\nTagging: 75%; Reading: 0\n"
