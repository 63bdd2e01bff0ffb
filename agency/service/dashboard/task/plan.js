// A plan's progress, and the forms that change it.

import { post } from "../api.js";
import { h } from "../dom.js";
import { shorten } from "../format.js";
import { dialog, field, lines, options } from "../forms.js";
import { action, badge, empty, table, toneOf } from "../widgets.js";

function require(send) {
  const text = h("textarea", { rows: 3, required: true });
  const body = field("Requirements", text, "One a line. They bind all work that has not begun.");
  dialog({ title: "Add a requirement", body, button: "Add", submit: () => send({ require: lines(text) }) });
}

function put(send, plan, item = { dependencies: [] }) {
  const id = h("input", { required: true, value: item.id, readonly: Boolean(item.id) });
  const goal = h("textarea", { rows: 3, required: true }, item.goal);
  const role = h("select", options(Object.keys(plan.roles)));
  const needs = h("textarea", { rows: 2 }, item.dependencies.join("\n"));
  if (item.role) role.value = item.role;
  dialog({
    title: item.id ? "Edit the item" : "Add an item",
    body: [field("Id", id), field("Goal", goal), field("Role", role), field("Depends on", needs, "One id a line.")],
    button: "Save",
    submit: () => send({ put: [{ ...item, id: id.value, goal: goal.value, role: role.value || null, dependencies: lines(needs) }] }),
  });
}

function planCard(plan, key, running) {
  const send = (edit) => post(`tasks/${key}/plan-edits`, { ...edit, team: plan.team });
  const items = Object.values(plan.items);
  const done = items.filter((it) => ["done", "low_confidence"].includes(plan.status[it.id])).length;
  const changes = (item) => [
    h("button", { onclick: () => put(send, plan, item), "data-key": `edit ${item.id}` }, "Edit…"),
    action("button", "Remove", "Sent to the team", () => send({ remove: [item.id] }), `remove ${item.id}`),
  ];
  const row = (item) => [
    h(".title", h("span", h("code", item.id), " ", item.goal), h("small", shorten(plan.results[item.id]?.summary ?? "", 300))),
    badge(plan.status[item.id]),
    item.role ?? "",
    item.dependencies.join(", "),
    running && plan.status[item.id] === "waiting" && h(".buttons", changes(item)),
  ];
  const additions = [h("button", { onclick: () => require(send) }, "Add a requirement…"), h("button", { onclick: () => put(send, plan) }, "Add an item…")];
  return h(
    "section.plan",
    h("header", h("h2", `${plan.team}: ${done} of ${items.length} done`), running && h(".buttons", additions)),
    h(".progress", items.map((it) => h(`i.${toneOf(plan.status[it.id])}`))),
    plan.requirements.length > 0 && h("p.muted", `Added requirements: ${plan.requirements.join("; ")}`),
    table(["Item", "Status", "Role", "Depends on", "#"], items.map(row)),
  );
}

export function plans(found, amendments, key, running) {
  const row = (it) => [h(".title", h("code", shorten(JSON.stringify(it.payload), 300)), h("small", it.reason)), badge(it.status), it.by];
  return [
    found.map((plan) => planCard(plan, key, running)),
    !found.length && empty("No plan", "Teams that work from a plan show its progress here."),
    amendments.length > 0 && table(["Change", "Status", "By"], amendments.map(row)),
  ];
}
