// The OpenAPI document as a page.

import { request } from "../api.js";
import { h, replace } from "../dom.js";
import { heading, table } from "../widgets.js";

const prose = (text = "") => text.split("`").map((part, index) => (index % 2 ? h("code", part) : part));

function typeOf(schema = {}) {
  if (schema.$ref) return schema.$ref.split("/").pop();
  if (schema.anyOf || schema.enum) return (schema.anyOf?.map(typeOf) ?? schema.enum).join(" | ");
  return schema.type === "array" ? `${typeOf(schema.items)}[]` : (schema.type ?? "any");
}

function fields(name, { components }) {
  const { properties = {}, required = [] } = components.schemas[name.replace(/\W.*/, "")] ?? {};
  return Object.entries(properties).map(([name, schema]) => ({ name, schema, required: required.includes(name) }));
}

function listing(title, items) {
  const row = ({ name, schema, required }) => [
    h("code", name),
    typeOf(schema),
    [required && title !== "Response" && h("strong", "Required. "), prose(schema.description)],
  ];
  return items.length > 0 && table([title, "Type", "Notes"], items.map(row));
}

function endpoint(path, method, operation, spec) {
  const shape = (it) => fields(typeOf(it?.content?.["application/json"]?.schema), spec);
  return h(
    "details",
    h("summary", h(`span.badge.${method === "get" ? "busy" : "waiting"}`, method.toUpperCase()), h("code", path), h("span.muted", prose(operation.description))),
    listing("Parameter", operation.parameters ?? []),
    listing("Body", shape(operation.requestBody)),
    listing("Response", shape(operation.responses[200] ?? operation.responses[202])),
  );
}

export function referencePage() {
  const list = h(".card.endpoints");
  let spec;
  return {
    title: "API",
    element: [heading("API", "Generate a client from openapi.json, beside this page. It needs the same authentication."), list],
    async load() {
      if (spec) return;
      spec = await request("openapi.json");
      const paths = Object.entries(spec.paths);
      replace(list, paths.map(([path, it]) => Object.keys(it).map((method) => endpoint(path, method, it[method], spec))));
    },
  };
}
