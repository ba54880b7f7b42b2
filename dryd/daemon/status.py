"""How the dryer stands, as one JSON document for the command line, the page and the metrics."""

from dataclasses import asdict

from dryd.api import Estimate, Json
from dryd.daemon.service import Service
from dryd.tick.run import Run

STATES = ("connecting", "idle", "running", "paused", "waiting", "suspended", "faulted")


def status(service: Service) -> dict[str, Json]:
    """Readings are None unless they are of the present."""
    dryer, device, connected = service.dryer, service.dryer.device, service.connected
    sample = dryer.sample if connected else None
    readings = dryer.probes_c if sample else (None,) * len(dryer.probes_c)
    fault = dryer.supervisor.fault
    run = dryer.run and _run_status(dryer.run, live=connected)
    state = "connecting" if not connected else run["state"] if run else "idle"
    if run and run["waiting_for"]:
        state = "suspended"
    return {
        "dryer": service.name,
        "state": "faulted" if fault else state,
        "connected": connected,
        "simulated": service.simulated or bool(run and run["simulated"]),
        "fault": fault and asdict(fault),
        "alarms": [asdict(alarm) for alarm in service.alarms],
        "temperature_c": readings[0],
        "setpoint_c": dryer.setpoint_c if sample else None,
        "heater": sample.heater if sample and device.reports_heater else None,
        "heater_w": service.config.heater,
        "fan": sample.fan if sample and device.fan else None,
        "vent": sample.vent if sample and device.vent else None,
        "probes": [
            {"name": probe.name, "rom": probe.rom, "temperature_c": reading_c}
            for probe, reading_c in zip(
                dryer.probes.all if dryer.probes else (), readings, strict=False
            )
        ],
        "run": run,
        "last_run": dryer.last_run and _summary(dryer.last_run),
        "hello": dryer.hello and asdict(dryer.hello),
        "sample": sample and asdict(sample),
        "dropped_frames": dict(service.device.dropped()),
        "web_port": service.web_port,
        "link_losses": service.link_losses,
    }


def _summary(run: Run) -> dict[str, Json]:
    """The keys of `dryd runs`, and an autotune's model."""
    summary = vars(run.heading) | vars(run.totals())
    if run.heading.kind == "autotune":
        model = run.program.measured_model
        summary["model"] = model and {k: v for k, v in asdict(model).items() if k != "tunings"}
    return summary


def _run_status(run: Run, live: bool) -> dict[str, Json]:
    program, time_s = run.program, run.tally.time_s
    live = live and not run.tally.waiting_for
    return {
        **_summary(run),
        **asdict(program.status()),
        "waiting_for": run.tally.waiting_for,
        "step": program.step,
        "tracking": live and program.tracking,
        "drying_s": None if program.loaded_s is None else time_s - program.loaded_s,
        "mass_g": program.mass_g if live else None,
        "estimate": _estimate(program.estimate) if live and program.estimate else None,
        "diagnostics": dict(run.diagnostics) if live else {},
    }


def _estimate(estimate: Estimate) -> dict[str, Json]:
    intervals = {
        name: (interval := getattr(estimate, name))
        and {k: float(v) for k, v in asdict(interval).items()}
        for name in ("moisture_db", "rate_g_per_s", "time_to_target_s")
    }
    return intervals | {"provisional": bool(estimate.provisional), "note": str(estimate.note)}
