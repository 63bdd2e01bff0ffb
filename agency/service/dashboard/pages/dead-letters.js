import { get, keyOf } from "../api.js";
import { h, region } from "../dom.js";
import { count, shorten } from "../format.js";
import { retryButtons } from "../task/actions.js";
import { ago, badge, empty, heading, pager, table, taskLink } from "../widgets.js";

function row(letter) {
  const title = taskLink(letter.task_id, `${letter.agent} in ${letter.task_id}`, { hop: letter.id });
  return [
    h(".title", title, h("small.bad", shorten(letter.error ?? "", 400))),
    badge(letter.status),
    count(letter.failures),
    count(letter.crashes),
    ago(letter.created_at),
    h(".buttons", retryButtons(keyOf(letter.task_id), letter.status)),
  ];
}

export function deadLettersPage(parameters) {
  const list = region(".card", ({ items, next }) => [
    items.length
      ? table(["Message", "Status", "#Failures", "#Crashes", "#Sent", "#Action"], items.map(row))
      : empty("No dead letters", "Every message has finished, or can go on by itself."),
    pager("dead-letters", parameters, next),
  ]);
  return {
    title: "Dead letters",
    element: [heading("Dead letters", "Messages that cannot go on by themselves. A retry keeps finished work."), list],
    load: async () => list.show(await get("dead-letters", { after: parameters.after, limit: 20 })),
  };
}
