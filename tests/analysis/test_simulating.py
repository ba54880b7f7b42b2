import pandas
import pytest

import dryd

HOLD = "steps: [{hold: 50 °C, for: 15 min}]"


async def test_it_runs_inside_an_event_loop_as_in_a_notebook():
    run = dryd.simulate(HOLD, "pid", seed=1)
    assert (run.outcome, run.simulated, dryd.runs()) == ("completed", True, [run])
    assert pandas.DataFrame(run.ticks())["temperature_c"].iloc[-1] == pytest.approx(50, abs=1)


def test_a_fault_is_an_outcome(tmp_path):
    (path := tmp_path / "hold.yaml").write_text(HOLD, encoding="utf-8")
    assert dryd.simulate(path, "pid", inject="probe-out@5min").outcome == "faulted"


@pytest.mark.parametrize(
    ("recipe", "options", "message"),
    [("steps: [hlod: 50]", {}, "hlod"), (HOLD, {"sead": 1}, "sead"), ("nope", {}, "no file")],
)
def test_a_mistake_is_named(recipe, options, message):
    with pytest.raises(dryd.BadInput, match=message):
        dryd.simulate(recipe, **options)
