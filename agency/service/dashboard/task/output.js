// A task's output. A report is drawn from its sections and citations, so no Markdown is ever interpreted.

import { h } from "../dom.js";
import { bullets, empty, value } from "../widgets.js";

const listOf = (items, ...texts) => Array.isArray(items) && items.every((it) => texts.every((name) => typeof it?.[name] === "string"));

function report({ title, sections, citations = [], markdown }) {
  const where = (it) => [it.source, it.location].filter(Boolean).join(", ");
  const notes = new Map(citations.map((it) => [`[${it.number}]`, h("li", { value: it.number, tabindex: -1 }, h("q", it.quote), h("small", where(it)))]));
  const mark = (part) => (notes.has(part) ? h("button.link.mark", { onclick: () => notes.get(part).focus() }, part) : part);
  const paragraphs = (text) => text.split(/\n\s*\n/).map((it) => h("p", { dir: "auto" }, it.split(/(\[\d+\])/).map(mark)));
  function download() {
    const href = URL.createObjectURL(new Blob([markdown], { type: "text/markdown" }));
    h("a", { href, download: "report.md" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 10_000);
  }
  return h(
    "article.report",
    typeof title === "string" && h("h2", title),
    sections.map((it) => [h("h3", it.heading), paragraphs(it.text)]),
    notes.size > 0 && [h("h3", "References"), h("ol", [...notes.values()])],
    typeof markdown === "string" && h("button", { onclick: download }, "Download as Markdown"),
  );
}

export function output(result) {
  if (result.status === "running") return empty("No output yet", "It appears here when the task ends.");
  if (!result.has_output) return empty("No output", result.error ?? "The task ended without one.");
  const data = result.output;
  const isReport = listOf(data?.sections, "heading", "text") && listOf(data.citations ?? [], "source", "quote");
  return h(
    ".output",
    result.gaps.length > 0 && h(".reason.waiting", h("div", h("strong", "What is missing"), bullets(result.gaps))),
    isReport ? [report({ ...data, citations: data.citations ?? [] }), h("details", h("summary", "As JSON"), value(data))] : value(data),
  );
}
