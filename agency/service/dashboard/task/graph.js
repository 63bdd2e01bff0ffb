// The agents that a task can reach, in columns by their distance from its start, with the path that it took.

import { h, svg } from "../dom.js";
import { count, plural, shorten } from "../format.js";
import { toneOf } from "../widgets.js";

const [WIDTH, HEIGHT, ACROSS, DOWN, MARGIN] = [176, 48, 360, 68, 52];
const [START, END] = [Symbol("start"), Symbol("end")];
const WORST_FIRST = ["bad", "busy", "waiting", "quiet", "good"];

/** A node for each agent, with `edges` by recipient. An edge with no `times` is a route that was not taken. */
function collect(hops, agents, finished) {
  const nodes = new Map();
  const node = (name) => nodes.get(name) ?? nodes.set(name, { name, hops: [], edges: new Map() }).get(name);
  const edge = (from, to) => from.edges.get(to) ?? from.edges.set(to, { labels: new Set(), times: 0 }).get(to);
  const [agentOf, followed] = [new Map(hops.map((it) => [it.id, it.agent])), new Set(hops.map((it) => it.parent_id))];
  node(START);
  for (const hop of hops) {
    const taken = edge(node(agentOf.get(hop.parent_id) ?? START), node(hop.agent));
    taken.labels.add(hop.purpose);
    taken.times += 1;
    node(hop.agent).hops.push(hop);
  }
  for (const from of nodes.values()) {
    for (const link of agents.find((it) => it.name === from.name)?.links ?? []) {
      const route = edge(from, node(link.to ?? END));
      if (!route.times) route.labels.add(link.label);
      if (link.to === null && finished) route.times = from.hops.filter((it) => !it.asked_by && !followed.has(it.id)).length;
    }
  }
  const [placed, columns] = [new Set([node(START)]), [[node(START)]]];
  for (const column of columns) {
    const next = [...new Set(column.flatMap((it) => [...it.edges.keys()]))].filter((it) => !placed.has(it));
    for (const it of next) placed.add(it);
    if (next.length) columns.push(next);
  }
  return columns.slice(1);
}

function arrow(from, to, { labels, times }) {
  let points;
  if (to.x > from.x) {
    const left = from.x + WIDTH;
    points = [[left, from.y], [left + 44, from.y], [left + 20, to.y], [left + 64, to.y]];
  } else if (to.x === from.x && to !== from) {
    const [side, out] = [from.x + WIDTH, to.y > from.y ? 44 : 90];
    points = [[side, from.y + 10], [side + out, from.y + 10], [side + out, to.y - 10], [side, to.y - 10]];
  } else {
    const [start, end] = [[from.x + WIDTH / 2 - 24, from.y + HEIGHT / 2], [to.x + WIDTH / 2 + 24, to.y + HEIGHT / 2]];
    const low = Math.max(start[1], end[1]) + (to === from ? 28 : 44);
    points = [start, [start[0], low], [end[0], low], end];
  }
  const [forward, kind] = [to.x > from.x, times ? "taken" : "untaken"];
  const middle = (axis) => (points[0][axis] + 3 * points[1][axis] + 3 * points[2][axis] + points[3][axis]) / 8;
  const [x, y] = forward ? [to.x - 66, to.y] : [middle(0), middle(1)];
  const label = shorten([...labels].join(", "), 16) + (times > 1 ? ` ×${count(times)}` : "");
  const path = svg("path", { d: `M${points[0]} C${points.slice(1).join(" ")}${forward ? ` H${to.x}` : ""}`, "marker-end": `url(#${kind})` });
  return svg(`g.edge.${kind}`, path, svg("text", { x, y: y - 7 }, label));
}

function box({ name, hops, x, y }, finished) {
  const tones = new Set(name === END && finished ? ["good"] : hops.map((it) => toneOf(it.status)));
  const used = hops.reduce((sum, it) => sum + it.tokens, 0);
  const note = hops.length ? plural(hops.length, "hop") + (used ? ` · ${count(used)} tokens` : "") : "not reached";
  const title = name === END ? "End" : name;
  return svg(
    `g.node.${WORST_FIRST.find((tone) => tones.has(tone)) ?? "unused"}`,
    { transform: `translate(${x} ${y - HEIGHT / 2})` },
    svg("title", title),
    svg("rect", { width: WIDTH, height: HEIGHT, rx: 9 }),
    svg("text", { x: 12, y: 20 }, shorten(title, 22)),
    svg("text.note", { x: 12, y: 37 }, name === END ? "the task's output" : note),
  );
}

export function graph(hops, agents, finished) {
  const columns = collect(hops, agents, finished);
  const tallest = Math.max(...columns.map((it) => it.length));
  columns.forEach((column, across) =>
    column.forEach((node, down) => Object.assign(node, { x: 24 + across * ACROSS, y: MARGIN + (down + (tallest - column.length) / 2) * DOWN })),
  );
  const [width, height] = [(columns.length - 1) * ACROSS + WIDTH + 120, (tallest - 1) * DOWN + 2 * MARGIN + 16];
  const head = (id) =>
    svg(`marker.${id}`, { id, viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 6, markerHeight: 6, orient: "auto" }, svg("path", { d: "M0 0L8 4L0 8z" }));
  const edges = columns.flat().flatMap((from) => [...from.edges].map(([to, edge]) => arrow(from, to, edge)));
  const picture = svg("svg.graph", { width, height, role: "img", "aria-label": "Agent graph" }, head("taken"), head("untaken"), edges, columns.flat().map((it) => box(it, finished)));
  return [h(".scroll", { tabindex: 0 }, picture), h(".legend", "Solid arrows were taken. Dashed ones are routes that were not.")];
}
