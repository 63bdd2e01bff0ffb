// Calls to the service. URLs are relative, so that it works under any prefix.

const TOKEN = `agency-token ${location.pathname}`;

export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;
export const setToken = (token) => (token ? sessionStorage.setItem(TOKEN, token) : sessionStorage.removeItem(TOKEN));

/** JSON.parse, except that a whole number too large for JavaScript keeps its digits. */
export function parse(text) {
  if (!/[^.\d]\d{16}|^\d{16}/.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_, value, context) =>
    Number.isInteger(value) && !Number.isSafeInteger(value) && context ? JSON.rawJSON(context.source) : value,
  );
}

export async function request(url, options = {}) {
  const headers = { ...options.headers, ...(hasToken() && { authorization: `Bearer ${sessionStorage.getItem(TOKEN)}` }) };
  const response = await fetch(url, { ...options, headers }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  const text = await response.text();
  const data = text && response.headers.get("content-type")?.includes("json") ? parse(text) : null;
  if (response.ok) return data;
  const detail = typeof data?.detail === "string" ? data.detail : `The server answered ${response.status}.`;
  throw Object.assign(new Error(detail), { status: response.status });
}

/** A query string of the parameters that have a value. */
export function query(parameters) {
  const text = String(new URLSearchParams(Object.entries(parameters).filter(([, it]) => it != null && it !== "")));
  return text && `?${text}`;
}

export const get = (path, parameters = {}) => request(`api/${path}${query(parameters)}`);

export const post = (path, body = {}) =>
  request(`api/${path}`, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });

/** Every item of a paged list. */
export async function all(path, parameters) {
  let page = await get(path, parameters);
  const items = page.items;
  while (page.next !== null) {
    page = await get(path, { ...parameters, after: page.next });
    items.push(...page.items);
  }
  return items;
}

/** A task id as it stands in a URL; see keys.py. */
export function keyOf(id) {
  if (/^[\w-]+$/.test(id)) return id;
  const base64 = btoa(String.fromCharCode(...new TextEncoder().encode(id)));
  return `~${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** Ask the open page to load its data again now. */
export const refresh = () => dispatchEvent(new Event("refresh"));
