import { get, setToken } from "../api.js";
import { h } from "../dom.js";
import { field } from "../forms.js";

export function signInPage(done) {
  const token = h("input", { type: "password", autocomplete: "off", required: true, pattern: "\\s*[!-~]+\\s*" });
  const problem = h("p.problem", { role: "alert", hidden: true });
  function onsubmit(event) {
    event.preventDefault();
    setToken(token.value.trim());
    get("overview").then(done, (error) => {
      setToken(null);
      Object.assign(problem, { hidden: false, textContent: error.status === 401 ? "That token is wrong." : error.message });
    });
  }
  const element = h(
    "form.card.sign-in",
    { onsubmit },
    h("h1", "Sign in"),
    field("Token", token, "The one that agency serve printed, or AGENCY_TOKEN. It is kept in this tab only."),
    problem,
    h("button.primary", "Sign in"),
    h("small", "If this dashboard is part of another application, sign in there and reload."),
  );
  return { title: "Sign in", element };
}
