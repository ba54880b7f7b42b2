// The masses entered so far, a row a round, each of which can be corrected or withdrawn.

import { Unanswered } from "./api.js";
import { $, ask, element, table, tell } from "./dom.js";
import { newKey, sendRound } from "./rounds.js";
import { duration, sentence, wet } from "./words.js";

const KINDS = { tare: "Tare", dry_mass: "Dry mass" };
const VERDICTS = { Withdraw: "withdrawal", Keep: "keep", "Leave out": "leave_out" };
const when = (entry) => KINDS[entry.kind] ?? (entry.drying_s ? duration(entry.drying_s) : "Loading");

async function correct(runId, entry) {
  const input = element("input", { value: entry.mass_g, inputMode: "decimal", ariaLabel: "Right mass in grams" });
  const choice = await ask(`Sample ${entry.sample}: ${when(entry).toLowerCase()}`,
    [`${entry.left_out ? `Left out: ${entry.reason}. ` : ""}Give the right mass in grams. The log keeps the old one too.`, input],
    { Correct: "primary", ...(entry.kind === "weighing" && { [entry.left_out ? "Keep" : "Leave out"]: "" }), Withdraw: "" });
  if (!choice) return;
  const change = choice in VERDICTS ? { kind: VERDICTS[choice] }
    : { kind: "correction", masses: [[entry.sample, input.value]] };
  try {
    await sendRound({ run_id: runId, key: newKey(), replaces: entry.entry, ...change });
  } catch (error) {
    if (error instanceof Unanswered) tell("The dryer did not answer", "Check the mass once it is back.");
    else tell("That was not saved", sentence(error.message));
  }
}

function cell(runId, entry) {
  const notes = [
    entry.moisture_db && `${wet(entry.moisture_db.value)} %${entry.provisional ? "*" : ""}`,
    entry.replaces && "corrected",
    entry.left_out && "left out",
    entry.kept && "kept",
  ];
  return element("button", { onclick: () => correct(runId, entry) }, `${entry.mass_g} g`,
    ...notes.filter(Boolean).map((note) => element("small", {}, note)));
}

export function showMasses(runId, names, entries) {
  const rounds = [];
  for (const entry of entries) {
    if (rounds.at(-1)?.label !== when(entry) || rounds.at(-1).cells.has(entry.sample)) {
      rounds.push({ label: when(entry), cells: new Map() });
    }
    rounds.at(-1).cells.set(entry.sample, cell(runId, entry));
  }
  const columns = [...new Set([...names, ...entries.map((entry) => entry.sample)])];
  const rows = rounds.map(({ label, cells }) => [label, ...columns.map((name) => cells.get(name))]);
  const notes = [
    entries.some((entry) => entry.moisture_db) && "Moisture is on a wet basis.",
    entries.some((entry) => entry.provisional) && "* Provisional until the sample's dry mass is entered.",
    entries.some((entry) => entry.left_out) && "Press a mass that is left out to see why, or to keep it.",
    entries.some((entry) => entry.kind === "weighing" && !entry.moisture_db)
      && "A moisture needs the recipe's initial moisture and the sample's mass at loading.",
  ];
  $("entered").hidden = !entries.length;
  $("masses").replaceChildren(table(["", ...columns], rows.reverse()),
    element("p", { className: "quiet" }, notes.filter(Boolean).join(" ")));
}
