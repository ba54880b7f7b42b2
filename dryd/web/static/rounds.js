// Sends masses to the daemon, and asks the operator about those that look wrong.

import { post } from "./api.js";
import { ask } from "./dom.js";
import { sentence } from "./words.js";

/** Names one round, so that the daemon stores it once however often it is sent. */
export const newKey = () => crypto.getRandomValues(new Uint32Array(3)).join("-").padEnd(8, "0");

/** Resolves to the daemon's receipt, or to null if the operator takes a doubt to heart. */
export async function sendRound(round, weighedMs = Date.now()) {
  const decimal_comma = (0.5).toLocaleString().includes(",");
  const when = round.kind === "at_loading" ? { kind: "weighing", at: "0" } : {};
  const send = (accept) => post("weigh", {
    ...round, ...when, accept, decimal_comma, age_s: Math.max(Date.now() - weighedMs, 0) / 1000 });
  const receipt = await send(false);
  if (receipt.entries.length) return receipt;
  const doubts = receipt.doubts.map((doubt) => `${sentence(doubt)}${doubt.endsWith("?") ? "" : "."}`);
  const sure = await ask("This looks wrong", doubts, { "Save anyway": "" }, "Go back");
  return sure ? send(true) : null;
}
