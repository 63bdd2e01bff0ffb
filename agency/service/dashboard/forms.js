// Forms open in dialogs, so that live updates never disturb what a person is typing.

import { parse, refresh } from "./api.js";
import { h } from "./dom.js";

export const field = (label, control, hint) =>
  h(".field", h("label", h("span", label), control), hint && h("small", hint));
export const lines = (area) => area.value.split("\n").map((line) => line.trim()).filter(Boolean);
export const options = (names) => names.map((name) => h("option", { value: name }, name));

/** A text area for a payload, with `read()`. Text is edited as it is, and any other value as JSON. */
export function editor(initial) {
  const area = h("textarea", { rows: 8, spellcheck: "false" });
  let isText, loaded;
  area.changed = () => area.value !== loaded;
  area.readAs = (text) => area.classList.toggle("mono", !(isText = text));
  area.load = (data) => {
    area.readAs(typeof data === "string");
    area.value = isText ? data : JSON.stringify(data, null, 2);
    loaded = area.value;
  };
  area.read = () => {
    try {
      return isText ? area.value : parse(area.value);
    } catch (error) {
      throw new Error(`The payload is not JSON: ${error.message}`);
    }
  };
  area.load(initial);
  return area;
}

/** A value to start editing from: a JSON Schema's required fields, left blank. */
export function blank(schema, root = schema, depth = 0) {
  if (depth > 6) return null;
  const inner = schema.$ref ? root.$defs?.[schema.$ref.split("/").pop()] : schema.anyOf?.[0];
  if (inner) return blank(inner, root, depth + 1);
  if (schema.enum) return schema.enum[0];
  const required = (schema.required ?? []).map((name) => [name, blank(schema.properties?.[name] ?? {}, root, depth + 1)]);
  const blanks = { object: Object.fromEntries(required), array: [], string: "", integer: 0, number: 0, boolean: false };
  return blanks[schema.type] ?? (depth ? null : "");
}

/** Inputs for a budget's limits, with `read()` for those that were filled in. */
export function budgetFields(now = {}) {
  const labels = { tokens: "Tokens", cost: "Cost ($)", hops: "Hops", seconds: "Seconds", retries: "Retries" };
  const input = (name) => h("input", { type: "number", name, min: 0, step: "any", placeholder: now[name] ?? "" });
  const group = h("fieldset", h("legend", "Budget"), Object.keys(labels).map((it) => field(labels[it], input(it))));
  group.read = () => {
    const filled = [...group.elements].filter((it) => it.value !== "");
    return filled.length ? Object.fromEntries(filled.map((it) => [it.name, Number(it.value)])) : null;
  };
  return group;
}

/** Show a form. It stays open, with the error, if `submit` throws. */
export function dialog({ title, body, button, danger, submit }) {
  const problem = h("p.problem", { role: "alert", hidden: true });
  const confirm = h(danger ? "button.danger" : "button.primary", button);
  async function onsubmit(event) {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await submit();
      box.close();
      refresh();
    } catch (error) {
      Object.assign(problem, { textContent: error.message, hidden: false });
      confirm.disabled = false;
    }
  }
  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && confirm.click();
  const close = h("button", { type: "button", onclick: () => box.close() }, "Close");
  const form = h("form", { onsubmit, onkeydown }, h("h2", title), body, problem, h(".buttons", close, confirm));
  const box = h("dialog", { "aria-label": title, onclose: () => box.remove() }, form);
  document.body.append(box);
  box.showModal();
}
