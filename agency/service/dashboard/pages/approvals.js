import { get, post } from "../api.js";
import { h, region } from "../dom.js";
import { blank, dialog, editor, field } from "../forms.js";
import { action, ago, empty, heading, pager, taskLink, value } from "../widgets.js";

const decide = (approval, decision) => post(`approvals/${approval.id}`, decision);

function edit(approval) {
  const asks = approval.needs_answer;
  const [payload, reason] = [editor(asks ? blank(approval.answer_schema) : approval.payload), h("input")];
  dialog({
    title: asks ? "Answer" : "Edit and approve",
    body: [h("p", approval.prompt), field(asks ? "Your answer" : "Payload", payload), field("Reason", reason, "Optional.")],
    button: asks ? "Send the answer" : "Approve the edit",
    submit: () => decide(approval, { approved: true, payload: payload.read(), reason: reason.value }),
  });
}

function reject(approval) {
  const reason = h("input");
  dialog({
    title: "Reject",
    body: field("Reason", reason, `Optional. ${approval.agent} gets it with the decision.`),
    button: "Reject",
    danger: true,
    submit: () => decide(approval, { approved: false, reason: reason.value }),
  });
}

/** An open approval. Each button's key holds its id, so the focus never slides to another approval's button. */
export function approvalCard(approval) {
  const { id, agent, needs_answer: asks } = approval;
  const button = (spec, label, open) => h(spec, { onclick: () => open(approval), "data-key": label + id }, label);
  const approve = action("button.primary", "Approve", "Approved", () => decide(approval, { approved: true }), id);
  const when = [" · asked ", ago(approval.created_at), " · expires ", ago(approval.expires_at)];
  return h(
    "article.card.approval",
    h(
      "header",
      h("div", h("h2", approval.prompt || `${agent} asks for approval`), h("small", agent, " in ", taskLink(approval.task_id), when)),
      h(".buttons", button("button", "Reject…", reject), asks ? button("button.primary", "Answer…", edit) : [button("button", "Edit…", edit), approve]),
    ),
    approval.payload !== approval.prompt && value(approval.payload),
  );
}

export function approvalsPage(parameters) {
  const list = region(".stack", ({ items, next }) => [
    items.map(approvalCard),
    !items.length && h(".card", empty("Nothing to decide", "When an agent asks for approval, it appears here.")),
    pager("approvals", parameters, next),
  ]);
  return {
    title: "Approvals",
    element: [heading("Approvals", "Tasks that wait for a person, oldest first."), list],
    load: async () => list.show(await get("approvals", { after: parameters.after, limit: 20 })),
  };
}
