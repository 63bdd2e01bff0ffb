// What an operator can do to a task.

import { get, post } from "../api.js";
import { h } from "../dom.js";
import { budgetFields, dialog, editor, field, options } from "../forms.js";
import { action, toast } from "../widgets.js";

const report = (error) => toast(error.message, "bad");

async function retryWith(key) {
  const [task, agents] = await Promise.all([get(`tasks/${key}`), get("agents")]);
  const to = h("select", h("option", { value: "" }, "The same agent"), options(agents.map((it) => it.name)));
  const [budget, fresh] = [budgetFields(task.budget), h("input", { type: "checkbox" })];
  dialog({
    title: "Retry with changes",
    body: [field("Give the stuck messages to", to), budget, task.phase === "held" && h("label", fresh, " Forget the step that disagrees")],
    button: "Retry",
    submit: () => post(`tasks/${key}/retry`, { to: to.value || null, budget: budget.read(), fresh: fresh.checked }),
  });
}

/** A stranded message needs another agent, so a plain retry is not offered for it. */
export const retryButtons = (key, status) => [
  h("button", { onclick: () => retryWith(key).catch(report), "data-key": `with ${key}` }, "Retry with…"),
  status !== "stranded" && action("button.primary", "Retry", "Sent again", () => post(`tasks/${key}/retry`), key),
];

async function fork(key, hop) {
  const { message } = await get(`tasks/${key}/hops/${hop}`);
  const payload = editor(message.payload);
  dialog({
    title: `Fork at ${message.recipient}`,
    body: field("Payload", payload, "A new task starts at the selected hop, and reuses the work before it."),
    button: "Fork",
    async submit() {
      const made = await post(`tasks/${key}/fork`, { hop_id: hop, payload: payload.changed() ? payload.read() : undefined });
      location.hash = `#/tasks/${made.key}`;
    },
  });
}

function cancel(key) {
  dialog({
    title: "Cancel this task?",
    body: h("p", "Its running hops stop. Finished work is kept, and a retry goes on from there."),
    button: "Cancel the task",
    danger: true,
    submit: () => post(`tasks/${key}/cancel`),
  });
}

/** `selected` gives the id of the hop to fork at. */
export function taskButtons({ key, status, phase, error }, selected) {
  const running = status === "running";
  const [verb, label, done] = phase === "paused" ? ["resume", "Resume", "Resumed"] : ["pause", "Pause", "Paused"];
  return [
    h("button", { onclick: () => fork(key, selected()).catch(report) }, "Fork…"),
    running && action("button", label, done, () => post(`tasks/${key}/${verb}`), "pause"),
    running && h("button", { onclick: () => cancel(key) }, "Cancel…"),
    (error || phase === "stranded") && retryButtons(key, phase),
  ];
}
