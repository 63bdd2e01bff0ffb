import { h } from "../dom.js";
import { duration } from "../format.js";

const FAULTS = ["retrying", "failed", "held", "refused", "model_failed", "degraded", "stopped", "rescued"];
const NAMES = { refused: "answer refused by the gate", rescued: "its worker died", retrying: "failed, will retry" };

function details({ kind, data }) {
  if (kind === "finished") return `ran for ${duration(data.seconds)}`;
  const rest = Object.entries(data).filter(([name, it]) => it !== "" && !["approval", "amendment"].includes(name));
  const pair = ([name, it]) => `${name.replace("_", " ")}: ${typeof it === "string" ? it : JSON.stringify(it)}`;
  return data.error ?? data.problem ?? data.text ?? rest.map(pair).join(", ");
}

export const isFault = (event) => FAULTS.includes(event.kind);

export function eventList(events) {
  const line = (event) =>
    h(
      isFault(event) ? "li.bad" : "li.quiet",
      h("strong", NAMES[event.kind] ?? event.kind.replace("_", " ")),
      h("small", [event.agent, event.attempt && `attempt ${event.attempt}`, new Date(event.at).toLocaleTimeString()].filter(Boolean).join(" · ")),
      h("p", details(event)),
    );
  return h("ol.events", events.map(line));
}
