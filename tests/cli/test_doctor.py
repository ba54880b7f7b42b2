import json
import os

from dryd.setup import observation


def test_a_board_on_a_port_is_checked_without_being_commanded(cli, lab, monkeypatch):
    monkeypatch.setattr(observation, "SILENCE_S", 60)
    lab.start_board()
    result = cli("doctor", "--port", lab.port, "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["healthy"], report["through_daemon"]) == (0, True, False)
    assert len(report["hello"]["probes"]) == 2
    assert report["sample"]["inhibits"] & 1  # still no command
    assert report["sample"]["dropped_frames"] == 1


def test_a_problem_says_what_to_check(cli, lab):
    lab.start_board("--inject", "lost-probe=2@0s")
    lab.configure()
    result = cli("doctor")
    assert result.exit_code == 1
    assert "does not answer" in result.stdout
    assert "Check its three wires" in result.stdout


def test_a_running_daemon_is_asked_whichever_name_its_port_is_given(cli, lab):
    lab.start_board()
    lab.start_daemon()
    for options in ([], ["--port", lab.port.resolve()]):
        report = json.loads(cli("doctor", "--json", *options).stdout)
        assert report["through_daemon"]
        assert [f["level"] for f in report["findings"] if f["subject"] == "probe"] == ["ok", "ok"]


def test_a_silent_port(cli, monkeypatch):
    monkeypatch.setattr(observation, "SILENCE_S", 0.5)
    ends = os.openpty()
    result = cli("doctor", "--port", os.ttyname(ends[1]))
    for end in ends:
        os.close(end)
    assert result.exit_code == 1
    assert "no frame arrives" in result.stdout


def test_a_port_that_is_not_there(cli, tmp_path):
    result = cli("doctor", "--port", tmp_path / "gone")
    assert result.exit_code == 1
    assert "USB cable" in " ".join(result.stdout.split())


def test_with_nothing_to_check_it_asks_for_a_port(cli):
    result = cli("doctor")
    assert result.exit_code == 2
    assert "--port" in result.stderr
