"""The payloads of hello, sample and command."""

import struct
from collections.abc import Callable
from functools import lru_cache
from typing import TypeAlias

from dryd.api.board import (
    BoardFault,
    Command,
    Fitted,
    Hello,
    Inhibit,
    Probe,
    ProbeStatus,
    ResetCause,
    Sample,
)
from dryd.board.frames import VERSION, BadFrame, unwrap, wrap

Message: TypeAlias = Hello | Sample | Command

MAX_PROBES = 4

_FULL = 10_000
_HELLO = struct.Struct("<12s3BIBhBB")
_SAMPLE = struct.Struct("<IQ3H3BiHHB")
_COMMAND = struct.Struct("<IQB3HhB")
_PROBE = struct.Struct("<hB")
_ROM = struct.Struct("8s")

# Looking a flag up is several times faster than building it, and fails on an undefined bit.
_FAULTS = [BoardFault(bits) for bits in range(4)]
_INHIBITS = [Inhibit(bits) for bits in range(32)]


def encode(message: Message) -> bytes:
    """One whole frame. Raises `ValueError` for a value that the protocol cannot carry."""
    try:
        if isinstance(message, Sample):
            return wrap(2, _pack_sample(message))
        if isinstance(message, Command):
            return wrap(3, _pack_command(message))
        return wrap(1, _pack_hello(message))
    except (ValueError, OverflowError, struct.error) as error:
        raise ValueError(f"cannot encode {message}: {error}") from None


def decode(stuffed: bytes) -> Message:
    """The message that lay between two zeros. Raises `BadFrame`."""
    kind, payload = unwrap(stuffed)
    try:
        return _UNPACKERS[kind](payload)
    except (LookupError, ValueError, struct.error):
        raise BadFrame from None


def _fraction(value: float) -> int:
    if not 0 <= (parts := round(value * _FULL)) <= _FULL:
        raise ValueError(f"{value} is not between 0 and 1")
    return parts


def _count(probes: tuple[object, ...]) -> int:
    if len(probes) > MAX_PROBES:
        raise ValueError(f"a board has at most {MAX_PROBES} probes")
    return len(probes)


def _identifier(digits: str, size: int) -> bytes:
    if len(raw := bytes.fromhex(digits)) != size:
        raise ValueError(f"{digits!r} is not {2 * size} hex digits")
    return raw


def _pack_hello(hello: Hello) -> bytes:
    return _HELLO.pack(
        _identifier(hello.chip_id, 12),
        *map(int, hello.firmware.split(".")),
        hello.boot_id,
        hello.reset_cause,
        round((hello.hard_limit_c or 0) * 100),
        hello.fitted,
        _count(hello.probes),
    ) + b"".join(_identifier(rom, _ROM.size) for rom in hello.probes)


def _unpack_hello(payload: bytearray) -> Hello:
    chip_id, *firmware, boot_id, cause, limit, fitted, count = _HELLO.unpack_from(payload)
    roms = tuple(rom.hex() for (rom,) in _ROM.iter_unpack(payload[_HELLO.size :]))
    if count != _count(roms) or fitted & ~sum(Fitted):
        raise ValueError
    return Hello(
        chip_id=chip_id.hex(),
        firmware=".".join(map(str, firmware)),
        protocol=VERSION,
        boot_id=boot_id,
        reset_cause=ResetCause(cause),
        hard_limit_c=limit / 100,
        fitted=Fitted(fitted),
        probes=roms,
    )


def _pack_sample(sample: Sample) -> bytes:
    payload = _SAMPLE.pack(
        sample.boot_id,
        sample.uptime_ms,
        _fraction(sample.heater),
        _fraction(sample.fan),
        _fraction(sample.vent),
        sample.contactor
        | sample.contactor_closed << 1
        | sample.airflow << 2
        | sample.fan_paused << 3
        | (sample.door_open is not None) << 4
        | bool(sample.door_open) << 5
        | (sample.load_counts is not None) << 6
        | (sample.humidity is not None) << 7,
        sample.faults,
        sample.inhibits,
        sample.load_counts or 0,
        _fraction(sample.humidity or 0),
        sample.dropped_frames,
        _count(sample.probes),
    )
    for probe in sample.probes:
        if (probe.temperature_c is None) != bool(probe.status):
            raise ValueError("a probe has a temperature exactly when its status is OK")
        payload += _PROBE.pack(round((probe.temperature_c or 0) * 16), probe.status)
    return payload


@lru_cache(maxsize=1024)
def _probe(sixteenths: int, status: int) -> Probe:
    return Probe(None if status else sixteenths / 16, ProbeStatus(status))


def _unpack_sample(payload: bytearray) -> Sample:
    (boot_id, uptime_ms, heater, fan, vent, flags, faults, inhibits, load, humidity, dropped, count
    ) = _SAMPLE.unpack_from(payload)  # fmt: skip
    probes = tuple([_probe(*raw) for raw in _PROBE.iter_unpack(payload[_SAMPLE.size :])])
    if count != _count(probes) or max(heater, fan, vent, humidity) > _FULL:
        raise ValueError
    # By position here and for commands: keywords would add a sixth to the cost of decoding.
    return Sample(
        boot_id,
        uptime_ms,
        probes,
        heater / _FULL,
        fan / _FULL,
        vent / _FULL,
        flags & 1 != 0,  # contactor
        flags & 2 != 0,  # contactor_closed
        flags & 4 != 0,  # airflow
        flags & 8 != 0,  # fan_paused
        flags & 32 != 0 if flags & 16 else None,  # door_open
        load if flags & 64 else None,
        humidity / _FULL if flags & 128 else None,
        _FAULTS[faults],
        _INHIBITS[inhibits],
        dropped,
    )


def _pack_command(command: Command) -> bytes:
    return _COMMAND.pack(
        command.boot_id,
        command.uptime_ms,
        command.revision,
        _fraction(command.heater),
        _fraction(command.fan),
        _fraction(command.vent),
        round(command.ceiling_c * 100),
        command.contactor
        | command.reset_faults << 1
        | command.weighing_pause << 2
        | command.loaded << 3,
    )


def _unpack_command(payload: bytearray) -> Command:
    boot_id, uptime_ms, revision, heater, fan, vent, ceiling, flags = _COMMAND.unpack(payload)
    if max(heater, fan, vent) > _FULL or flags > 15:
        raise ValueError
    return Command(
        boot_id,
        uptime_ms,
        heater / _FULL,
        fan / _FULL,
        vent / _FULL,
        flags & 1 != 0,  # contactor
        ceiling / 100,
        flags & 2 != 0,  # reset_faults
        flags & 4 != 0,  # weighing_pause
        flags & 8 != 0,  # loaded
        revision,
    )


_UNPACKERS: dict[int, Callable[[bytearray], Message]] = {
    1: _unpack_hello,
    2: _unpack_sample,
    3: _unpack_command,
}
