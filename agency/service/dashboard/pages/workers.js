import { h, region } from "../dom.js";
import { count } from "../format.js";
import { elapsed, empty, heading, table } from "../widgets.js";

function draw({ workers, queue }) {
  const depths = queue.map((it) => [
    [it.agent, " ", !it.served && h("span.badge.bad", "no worker")],
    count(it.ready),
    count(it.running),
    count(it.waiting),
    it.next_since ? elapsed(it.next_since) : "–",
  ]);
  const live = workers.map((it) => [h("span.mono", it.id), it.agents.join(", "), count(it.running)]);
  const noWorker = empty("No worker is alive", "Tasks stay queued until one starts: agency worker MODULE:APP");
  const noQueue = empty("The queue is empty", "No message is waiting or running.");
  return [
    h(".card", live.length ? table(["Worker", "Agents", "#Running"], live) : noWorker),
    h(".card", depths.length ? table(["Agent", "#Queued", "#Running", "#Parked", "#Next in line for"], depths) : noQueue),
  ];
}

export function workersPage() {
  const body = region(".stack", draw);
  return {
    title: "Workers",
    element: [heading("Workers", "The live workers, and each agent's queue."), body],
    load: async (overview) => body.show(await overview),
  };
}
