"""The simulated dryer: its calibration over many seeds, and what a simulated second costs."""

import asyncio
import sys
import time
from math import sqrt
from pathlib import Path

from dryd.api import Command
from dryd_plugins.devices.simulator import SimulatorDevice, SimulatorOptions

sys.path.insert(0, str(Path(__file__).parents[1]))

from testbed.board_host import Host, lvt_c

SEEDS = range(60)
SECONDS = 20_000


async def cost_us() -> float:
    device = SimulatorDevice(SimulatorOptions(speed="max"))
    await device.open()
    start_s = time.process_time()
    for _ in range(SECONDS):
        sample = (await device.receive())[-1]
        command = Command(sample.boot_id, sample.uptime_ms, 0.25, 1, 1, True, 95, loaded=True)
        await device.send(command)
    return (time.process_time() - start_s) / SECONDS * 1e6


def main() -> int:
    minutes, rms_c = [], []
    for seed in SEEDS:
        errors_c = Host(seed=seed).dry(lvt_c)
        minutes.append(len(errors_c) / 60)
        rms_c.append(sqrt(sum(error**2 for error in errors_c) / len(errors_c)))
    print(f"Time to 12 % wb: {min(minutes):.0f} to {max(minutes):.0f} min (required: 300 to 330)")
    print(f"Worst RMS error under a plain PI: {max(rms_c):.3f} °C (required: at most 0.15)")
    print(f"CPU time for a simulated second: {asyncio.run(cost_us()):.0f} µs (aim: under 50)")
    return int(min(minutes) < 300 or max(minutes) > 330 or max(rms_c) > 0.15)


if __name__ == "__main__":
    sys.exit(main())
