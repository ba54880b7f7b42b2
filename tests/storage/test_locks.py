from concurrent.futures import ThreadPoolExecutor

import pytest

from dryd.errors import Failed
from dryd.storage.locks import LiveMark, only_daemon


def test_a_second_daemon_is_refused_until_the_first_ends(tmp_path):
    with (
        only_daemon(tmp_path),
        pytest.raises(Failed, match="already serves"),
        only_daemon(tmp_path),
    ):
        pass
    with only_daemon(tmp_path):
        pass


def test_readers_do_not_take_each_other_for_a_dead_runs_process(tmp_path):
    (tmp_path / "dead.live").touch()
    with ThreadPoolExecutor(4) as readers:
        looks = readers.map(lambda _: LiveMark(tmp_path, "dead").is_held(), range(400))
        assert not any(looks)
    assert LiveMark(tmp_path, "dead").was_left()


def test_looking_at_a_mark_writes_nothing_so_a_read_only_folder_will_do(tmp_path):
    mark = LiveMark(tmp_path, "run")
    mark.take()
    assert LiveMark(tmp_path, "run").is_held()
    assert [path.name for path in tmp_path.iterdir()] == ["run.live"]
    mark.release()
    assert not mark.is_held()
