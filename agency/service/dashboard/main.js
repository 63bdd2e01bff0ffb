// The frame: it picks the page from the URL's fragment, and keeps it live.
// A page is a function of the URL's parameters that returns {title, element, load}.

import { get, hasToken, setToken } from "./api.js";
import { h, region, replace } from "./dom.js";
import { count } from "./format.js";
import { approvalsPage } from "./pages/approvals.js";
import { deadLettersPage } from "./pages/dead-letters.js";
import { referencePage } from "./pages/reference.js";
import { signInPage } from "./pages/sign-in.js";
import { tasksPage } from "./pages/tasks.js";
import { workersPage } from "./pages/workers.js";
import { newTask } from "./submit.js";
import { taskPage } from "./task/page.js";
import { empty, tick } from "./widgets.js";

const SECTIONS = {
  tasks: ["Tasks", tasksPage],
  approvals: ["Approvals", approvalsPage, "approvals", "waiting"],
  "dead-letters": ["Dead letters", deadLettersPage, "dead_letters", "bad"],
  workers: ["Workers", workersPage],
  api: ["API", referencePage],
};
const [main, trouble] = [document.querySelector("main"), document.getElementById("trouble")];
const links = region(".links", (current, counts) =>
  Object.entries(SECTIONS).map(([path, [name, , field, tone]]) => {
    const number = counts[field] > 0 && h(`span.count.${tone}`, count(counts[field]));
    return h("a", { href: `#/${path}`, "aria-current": path === current && "page" }, name, number);
  }),
);
let page, section, timer;
let round = 0;

function show(next) {
  page = next;
  document.querySelector("dialog")?.close();
  document.title = `${page.title} · Agency`;
  trouble.hidden = true;
  replace(main, page.element);
  (main.querySelector("[type=password]") ?? main).focus({ preventScroll: true });
}

function notice(title, text) {
  return { title, element: h(".card", empty(title, text, h("a.button", { href: "#/" }, "All tasks"))), load() {} };
}

function route() {
  const [, path, key, search] = location.hash.match(/^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/);
  const parameters = Object.fromEntries(new URLSearchParams(search));
  section = path || "tasks";
  if (section === "tasks" && /^[\w~-]+$/.test(key)) show(taskPage(key, parameters));
  else if (Object.hasOwn(SECTIONS, section) && !key) show(SECTIONS[section][1](parameters));
  else show(notice("Not found", "There is no page at this address."));
  poll();
}

async function poll() {
  clearTimeout(timer);
  if (!page.load) return;
  const [mine, began] = [++round, performance.now()];
  try {
    const overview = get("overview");
    const [{ approvals, dead_letters }] = await Promise.all([overview, page.load(overview)]);
    if (mine !== round) return;
    links.show(section, { approvals, dead_letters });
    document.body.classList.add("signed-in");
    signOut.hidden = !hasToken();
    trouble.hidden = true;
  } catch (error) {
    if (mine !== round) return;
    if (error.status === 401) {
      document.body.classList.remove("signed-in");
      return show(signInPage(route));
    }
    if (error.status === 404) show(notice("Not found", error.message));
    else Object.assign(trouble, { textContent: `${error.message} Trying again…`, hidden: false });
  }
  tick();
  // A slow answer is asked for less often, and a hidden tab asks for nothing.
  if (!document.hidden) timer = setTimeout(poll, Math.max(1000, (performance.now() - began) * 5));
}

function toggleTheme() {
  const dark = (root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches && "dark")) === "dark";
  localStorage.setItem("agency-theme", (root.dataset.theme = dark ? "light" : "dark"));
}

function shortcut(event) {
  const typing = event.target.closest("input, textarea, select, dialog");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || !page.load) return;
  const rows = [...main.querySelectorAll("tbody tr td:first-child a")];
  const move = (by) => rows[rows.indexOf(document.activeElement) + by]?.focus();
  const actions = { n: newTask, "/": () => main.querySelector("[type=search]")?.focus(), j: () => move(1), k: () => move(-1) };
  if (Object.hasOwn(actions, event.key)) {
    event.preventDefault();
    actions[event.key]();
  }
}

const root = document.documentElement;
const signOut = h("button.ghost.private", { onclick: () => (setToken(null), location.reload()) }, "Sign out");
if (localStorage.getItem("agency-theme")) root.dataset.theme = localStorage.getItem("agency-theme");
document.querySelector("nav").append(links);
document.querySelector(".tools").append(
  h("button.ghost", { onclick: toggleTheme, "aria-label": "Switch between light and dark" }, h("span.half")),
  signOut,
  h("button.primary.private", { onclick: newTask, "aria-keyshortcuts": "n" }, "New task"),
);
addEventListener("hashchange", () => (route(), scrollTo(0, 0)));
addEventListener("refresh", poll);
addEventListener("visibilitychange", () => document.hidden || poll());
addEventListener("keydown", shortcut);
route();
