"""The action that enters masses in the run in progress."""

from dataclasses import asdict, replace
from functools import partial

from dryd.api import BadInput, Entry, Json
from dryd.daemon.service import Service
from dryd.storage import writes
from dryd.tick.recipe_program import RecipeProgram
from dryd.weighing.ledger import doubts

MAX_ENTRIES = 300


async def weigh(service: Service, entries: list[Entry], accept: bool = False) -> Json:
    """Store entries, stamped now unless they have a time. Doubtful ones need `accept`."""
    if len(entries) > MAX_ENTRIES:
        raise BadInput(f"at most {MAX_ENTRIES} entries can be made at once")
    async with service.busy:
        run = service.dryer.run
        if run is None:
            raise BadInput("no run is in progress")
        if not isinstance(program := run.program, RecipeProgram):
            raise BadInput(f"{run.heading.name} takes no weighings")
        now_s = run.time_at(service.dryer.clock.total_ms)
        entries = [replace(e, time_s=now_s) if e.time_s is None else e for e in entries]
        found = doubts(program.recipe.product, program.entries, entries, program.loaded_s)
        if found and not accept:
            return {"doubts": found, "entries": []}

        def take(stored: list[Entry]) -> None:
            with service.watchdog:
                program.add_entries(stored)

        insert = partial(writes.insert_entries, key=run.key, entries=entries)
        stored = await service.journal.commit(insert, then=take)
    return {"doubts": found, "entries": [asdict(entry) for entry in stored]}
