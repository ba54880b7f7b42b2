from dataclasses import replace

import pytest

from dryd.api import BoardFault, Fitted, Inhibit, ProbeStatus, ResetCause
from dryd.board import Decoder, encode
from testbed.board_host import Host, answer


def test_the_hello_says_what_is_fitted():
    usual = Host()
    assert Fitted.SIMULATED | Fitted.LOAD_CELL | Fitted.HUMIDITY in usual.hello.fitted
    assert len(set(usual.hello.probes)) == len(usual.sample.probes) == 2
    assert usual.sample.door_open is None

    other = Host(probes=1, load_cell=False, humidity=False, door_switch=True)
    assert other.hello.fitted == Fitted.SIMULATED | Fitted.SOLID_STATE_RELAY | Fitted.DOOR_SWITCH
    sample = other.sample
    assert (len(sample.probes), sample.load_counts, sample.humidity) == (1, None, None)
    assert sample.door_open is False


def test_a_seed_repeats_and_another_differs():
    first, again, other = (Host(seed=seed).run(50, loaded=True) for seed in (1, 1, 2))
    assert first == again != other


def test_a_command_expires_after_3_s_and_hellos_return():
    host = Host()
    host.run(5)
    frames = [host.board.step(encode(answer(host.sample)))] + [host.board.step() for _ in range(3)]
    seconds = [Decoder().feed(data) for data in frames]
    assert [len(messages) for messages in seconds] == [1, 1, 2, 2]
    assert [messages[-1].heater for messages in seconds] == [0.25, 0.25, 0.25, 0]
    assert [messages[-1].contactor for messages in seconds] == [True, True, False, False]
    assert seconds[-1][-1].fan == 1


def test_bad_commands_are_counted_and_change_nothing():
    host = Host()
    host.run(5)
    good = answer(host.sample, heater=0.1)
    hot = replace(good, heater=1.0, loaded=True)
    bad = [
        hot,
        replace(hot, boot_id=hot.boot_id + 1, revision=1),
        replace(hot, uptime_ms=hot.uptime_ms - 1000, revision=1),
        replace(hot, uptime_ms=hot.uptime_ms + 1000),
        host.sample,
    ]
    host.board.feed(encode(good) + b"".join(map(encode, bad)) + b"noise\0")
    (sample,) = host.run(1, silent=True)
    assert (sample.heater, sample.dropped_frames, host.dryer.batch) == (0.1, 6, None)


def test_over_temperature_latches_until_a_reset_in_cool_air():
    host = Host()
    host.run(60, heater=1.0, ceiling_c=60)
    assert host.sample.faults == BoardFault.OVER_TEMPERATURE
    assert host.run(600, ceiling_c=60, reset_faults=True)[-1].faults
    host.run(1, ceiling_c=60)
    assert not host.run(1, ceiling_c=60, reset_faults=True)[-1].faults


def test_a_low_fan_cannot_heat_on_its_own_run_on():
    host = Host()
    host.run(5)
    samples = host.run(40, fan=0.1)
    assert all(sample.heater == 0 and Inhibit.FAN_LOW in sample.inhibits for sample in samples)
    assert [sample.contactor for sample in samples[:3]] == [True, False, False]
    assert (samples[20].fan, samples[-1].fan) == (0.3, 0.1)


def test_a_weighing_pause_stills_the_fan_and_then_heating_goes_on():
    host = Host()
    host.run(300)
    samples = host.run(119, weighing_pause=True)
    assert [at for at, sample in enumerate(samples, 1) if sample.fan_paused] == [*range(10, 18)]
    assert not any(sample.heater or sample.faults for sample in samples[:18])
    assert all(sample.heater for sample in samples[19:])


def test_a_shorted_relay_heats_until_the_contactor_opens():
    host = Host("shorted-relay@10s")
    host.run(60, heater=0.0)
    assert (host.sample.heater, host.dryer.power) == (0, 1)
    assert host.dryer.air_c > 60
    host.run(1, contactor=False)
    assert host.dryer.power == 0


def test_a_welded_contactor_is_found_once_it_is_released():
    host = Host("welded-contactor@10s")
    assert not host.run(20)[-1].faults
    (sample,) = host.run(1, contactor=False)
    assert (sample.faults, sample.contactor_closed) == (BoardFault.CONTACTOR_STUCK, True)


def test_a_failed_fan_stops_the_heater():
    sample = Host("fan-failure@20s").run(25)[-1]
    assert (sample.heater, sample.contactor, sample.inhibits) == (0, False, Inhibit.NO_AIRFLOW)


def test_heating_needs_one_probe():
    assert Host("lost-probe@10s").run(30)[-1].contactor
    samples = Host("lost-probe=all@10s").run(14)
    assert {probe.status for probe in samples[-1].probes} == {ProbeStatus.ABSENT}
    assert [sample.contactor for sample in samples[-2:]] == [True, False]


@pytest.mark.parametrize(
    ("text", "cause", "lost"),
    [("board-reset@10s", ResetCause.WATCHDOG, 0), ("power-cut@10s+5s", ResetCause.POWER, 5)],
)
def test_a_reset_starts_a_new_boot_and_leaves_the_batch(text, cause, lost):
    host = Host(text)
    boot_id = host.run(9, loaded=True)[-1].boot_id
    batch = host.dryer.batch
    (sample,) = host.run(1 + lost, loaded=True)
    assert boot_id != sample.boot_id == host.hello.boot_id
    assert sample.uptime_ms <= 2000
    assert (host.hello.reset_cause, sample.heater, sample.contactor) == (cause, 0, False)
    assert host.dryer.batch is batch


def test_nothing_crosses_a_pulled_cable():
    host = Host("cable-pulled@10s+20s")
    samples = host.run(30)
    assert [sample.uptime_ms for sample in samples[-2:]] == [10_000, 31_000]
    assert Inhibit.NO_COMMAND in samples[-1].inhibits
