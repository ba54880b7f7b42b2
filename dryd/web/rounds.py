"""A round of masses as typed into the page, stored once however often it is sent."""

import asyncio
import re
from typing import Literal

from pydantic import Field

from dryd.api import BadInput, Entry, Json, Options, units
from dryd.daemon.actions import perform
from dryd.daemon.service import Service
from dryd.daemon.weigh_action import MAX_ENTRIES
from dryd.tick.recipe_program import RecipeProgram
from dryd.weighing.ledger import WITHDRAWAL, standing


class Round(Options):
    run_id: str
    key: str = Field(min_length=8, max_length=64)  # made up by the page, and kept when it retries
    kind: Literal["weighing", "at_loading", "tare", "correction", "withdrawal"]
    masses: tuple[tuple[str, str], ...] = Field(default=(), max_length=MAX_ENTRIES)  # name, text
    replaces: int | None = None
    age_s: float = Field(default=0.0, ge=0)  # since the operator first tried to save it
    decimal_comma: bool = False  # the browser's language writes one
    accept: bool = False


def _mass_g(sample: str, text: str, decimal_comma: bool) -> float:
    # A balance shows three decimals, and some phones' keypads have only a comma.
    if re.fullmatch(rf"[0-9]{{1,9}}[.{',' * decimal_comma}][0-9]+", text):
        return float(text.replace(",", "."))
    try:
        return units.parse_mass(text, "g")
    except BadInput as error:
        raise BadInput(f"sample {sample}: {error}") from None


def _entries(round_: Round, program: RecipeProgram, now_s: float) -> list[Entry]:
    # The key is stored with the masses, so that a retry is known even after a restart.
    mark = {"round": round_.key}
    masses = [
        {"sample": name, "mass_g": _mass_g(name, text.strip(), round_.decimal_comma)} | mark
        for name, text in round_.masses
        if text.strip()
    ]
    if not masses and round_.kind != "withdrawal":
        raise BadInput("no mass was given")
    if round_.kind in ("correction", "withdrawal"):
        old = next((e for e in standing(program.entries) if e.id == round_.replaces), None)
        if old is None:
            raise BadInput("that entry has been corrected or withdrawn already")
        if round_.kind == "withdrawal":
            return [Entry(WITHDRAWAL, mark, old.time_s, old.id)]
        return [Entry(old.kind, masses[0], old.time_s, old.id)]
    time_s = max(now_s - round_.age_s, 0.0)
    if round_.kind == "at_loading" and program.loaded_s is not None:
        time_s = program.loaded_s
    return [Entry("tare" if round_.kind == "tare" else "weighing", data, time_s) for data in masses]


class Rounds:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._turn = asyncio.Lock()  # a retry may arrive while the first try is being committed

    async def enter(self, round_: Round) -> Json:
        dryer = self._service.dryer
        arrived_ms = dryer.clock.total_ms
        async with self._turn:
            await self._service.journal.sync()  # a try that a stalled disk held up lands first
            run = dryer.run
            if not (
                run
                and run.heading.run_id == round_.run_id
                and isinstance(run.program, RecipeProgram)
            ):
                raise BadInput(
                    "that run has ended: see what it holds with "
                    f"`dryd weigh --run {round_.run_id} --list`, and add to it there"
                )
            if earlier := [
                e.data for e in run.program.entries if e.data.get("round") == round_.key
            ]:
                return {"doubts": [], "stored": earlier, "repeated": True}
            entries = _entries(round_, run.program, run.time_at(arrived_ms))
            arguments = {"entries": entries, "accept": round_.accept}
            reply = await perform(self._service, "weigh", arguments)
        stored = [entry["data"] for entry in reply["entries"]]
        return {"doubts": reply["doubts"], "stored": stored, "repeated": False}
