import { get, post } from "./api.js";
import { h } from "./dom.js";
import { blank, budgetFields, dialog, editor, field, lines, options } from "./forms.js";
import { toast } from "./widgets.js";

/** The form for a new task. */
export async function newTask() {
  const agents = await get("agents").catch((error) => toast(error.message, "bad"));
  if (!agents) return;
  if (!agents.length) return toast("This agency has no agents.", "bad");
  agents.sort((one, other) => one.member - other.member);
  const payload = editor("");
  const form = h("select", { onchange: () => payload.readAs(form.value === "Text") }, options(["Text", "JSON"]));
  const agent = h("select", { onchange: start }, options(agents.map((it) => it.name)));
  function start() {
    const first = blank(agents[agent.selectedIndex].input_schema);
    payload.load(first);
    form.value = typeof first === "string" ? "Text" : "JSON";
  }
  start();
  const [constraints, budget] = [h("textarea", { rows: 2 }), budgetFields()];
  // Chosen here, so that sending the form again after a lost reply makes no second task.
  const random = [...crypto.getRandomValues(new Uint8Array(6))].map((it) => it.toString(16).padStart(2, "0"));
  const task_id = Date.now().toString(16) + random.join("");
  dialog({
    title: "New task",
    body: [h("fieldset", field("Agent", agent), field("Written as", form)), field("Payload", payload), field("Constraints", constraints, "One a line."), budget],
    button: "Submit",
    async submit() {
      const terms = { task_id, constraints: lines(constraints), budget: budget.read() };
      const task = await post("tasks", { agent: agent.value, payload: payload.read(), ...terms });
      location.hash = `#/tasks/${task.key}`;
    },
  });
}
