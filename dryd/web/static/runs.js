// The list of this dryer's runs, and one of them with its chart and downloads.

import { get, post } from "./api.js";
import { drawOthers, drawRun } from "./chart.js";
import { $, element, prose, table, tell, whileBusy } from "./dom.js";
import { date, duration, sentence } from "./words.js";

const MOST_LISTED = 200;
const ORDER_TIMEOUT_S = 200;

let runs = [];
let shownId = null;

const outcomeWord = (run) => sentence(run.outcome.replace("_", " "));
const quiet = (text) => element("p", { className: "quiet" }, ...prose(text));

export const outcomeOf = (run) => outcomeWord(run) + (run.reason && `: ${run.reason}`);

export function eventTable({ events, event_count: count }) {
  const rows = events.map(({ time_s, text }) => [duration(time_s), element("span", {}, ...prose(text))]);
  if (count > rows.length) rows.unshift(["", `${count - rows.length} earlier events are in the report.`]);
  return table(["After", "What happened"], rows.reverse());
}

function heading(run, tag) {
  return [
    element("div", { className: "grow" }, element(tag, {}, run.name),
      quiet(`${date(run.started_wall_s)} · ${duration(run.duration_s)} · ${run.run_id}`)),
    run.simulated && element("span", { className: "badge simulated" }, "SIMULATED"),
    element("span", { className: `badge ${run.outcome}` }, outcomeWord(run)),
  ];
}

function showList() {
  const wanted = $("filter").value.trim().toLowerCase();
  const found = runs.filter((run) =>
    [run.name, run.product, run.run_id, outcomeWord(run)].join(" ").toLowerCase().includes(wanted));
  const links = found.slice(0, MOST_LISTED).map((run) =>
    element("a", { href: `#/run/${run.run_id}`, className: "row" }, ...heading(run, "strong")));
  const older = found.length - links.length;
  const note = older ? `Search to find the ${older} older ones.` : found.length ? "" : "There are none.";
  $("run-list").replaceChildren(...links, quiet(note));
}

$("filter").oninput = showList;

for (const button of $("downloads").children) {
  button.onclick = async () => {
    const label = button.textContent;
    button.textContent = "Preparing…";
    try {
      const order = () => post(`runs/${shownId}/${button.value}`, {}, ORDER_TIMEOUT_S);
      const { url } = await whileBusy(button, order);
      element("a", button.value === "report" ? { href: url } : { href: url, download: "" }).click();
    } catch (error) {
      tell("It could not be made", sentence(error.message));
    }
    button.textContent = label;
  };
}

export const list = {
  async enter() {
    if (!runs.length) $("run-list").replaceChildren(quiet("Loading…"));
    try {
      runs = await get("runs");
      showList();
    } catch (error) {
      $("run-list").replaceChildren(quiet(sentence(error.message)));
    }
  },
};

export const single = {
  async enter(runId) {
    shownId = runId;
    $("past").hidden = $("downloads").hidden = true;
    $("past-heading").replaceChildren(quiet("Loading…"));
    try {
      const run = await get(`runs/${encodeURIComponent(runId)}`);
      if (runId !== shownId) return;
      const figures = [
        run.reason && sentence(run.reason.replace(/\.?$/, ".")),
        run.rms_error_c != null && `Tracking error ${run.rms_error_c.toFixed(3)} °C RMS.`,
        run.energy_mj != null && `Heater energy ${run.energy_mj.toFixed(2)} MJ, from its rating.`,
      ];
      $("past-heading").replaceChildren(
        element("div", { className: "row" }, ...heading(run, "h2")), quiet(figures.filter(Boolean).join(" ")));
      $("past-events").replaceChildren(eventTable(run));
      $("downloads").lastElementChild.hidden = !run.samples.length;
      $("past").hidden = $("downloads").hidden = false;
      await drawRun($("past-chart"), run);
      await drawOthers($("past-other-chart"), run);
    } catch (error) {
      $("past-heading").append(element("p", { className: "problem" }, sentence(error.message)));
    }
  },
};
