// Building elements and addresses. Text is only ever appended as text, never parsed as HTML.

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}
const para = (...content) => make("p", {}, content);
const faint = (...content) => make("p", { className: "caption" }, content);
const note = (...content) => make("p", { className: "note" }, content);
const h1 = (...content) => make("h1", {}, content);
const h2 = (...content) => make("h2", {}, content);
const h3 = (...content) => make("h3", {}, content);
// A name in a right-to-left script must not reorder the words around it.
const named = (text) => make("bdi", {}, text);
const tag = (text, kind = "") => [" ", make("span", { className: `tag ${kind}` }, text)];
const joined = (parts, between) => parts.flatMap((part, place) => (place ? [between, part] : [part]));
const bullets = (entries) => make("ul", {}, entries.map((entry) => make("li", {}, entry)));
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const brief = (value) => String(Number(value.toPrecision(4)));

function block(...content) {
  const element = make("pre", {}, content);
  if (!element.textContent) element.append("(empty)");
  // A long one scrolls, so the keyboard must reach it.
  if (element.textContent.length > 400 || element.textContent.split("\n").length > 10) element.tabIndex = 0;
  return element;
}

function command(...words) {
  const quoted = (word) => (/^[\w/@.:+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  return make("pre", { className: "code" }, ["judgeaudit", ...words].map(quoted).join(" "));
}

// Its content is made only once it is opened. Which are open is kept for Back, under `key`.
function folded(key, summary, content, open = false, className = "") {
  const details = make("details", { className }, make("summary", {}, summary));
  let filling;
  const fill = () => (filling ??= (async () => details.append(make("div", {}, await content())))().catch(
    (error) => details.append(note(error.message))));
  details.dataset.key = key;
  details.ontoggle = () => details.open && fill();
  details.open = history.state?.open?.[key] ?? open;
  if (details.open) drawing.push(fill());
  return details;
}
const drawing = [];

function grid(label, header, rows) {
  const cell = (content, column) =>
    content?.tagName === "TD" ? content : make(column ? "td" : "th", column ? {} : { scope: "row" }, content);
  const isNumber = (column) => rows.some((row) => row[column]?.className === "number");
  const head = make("tr", {}, header.map((name, column) =>
    make("th", { scope: "col", className: isNumber(column) ? "number" : "" }, name)));
  const table = make("table", {}, make("thead", {}, head), make("tbody", {}, rows.map((row) => make("tr", {}, row.map(cell)))));
  return make("div", { className: "scroll", tabIndex: 0, role: "group", ariaLabel: label }, table);
}

function numberCell(value, ...content) {
  const element = make("td", { className: "number" }, content);
  element.dataset.value = value ?? NaN;
  return element;
}

// The first key names the view. It may have no value.
function address(keys) {
  const escaped = (text) => encodeURIComponent(text).replace(/%(2F|3A|40)/g, decodeURIComponent);
  const given = Object.entries(keys).filter(([, value], place) => value || !place);
  return `#${given.map(([key, value]) => (value ? `${key}=${escaped(value)}` : key)).join("&")}`;
}
const link = (keys, ...content) => make("a", { href: address(keys) }, content);

function chooser(label, options, chosen, choose) {
  const select = make("select", { name: label, onchange: () => choose(select.value) },
    options.map(([value, text]) => make("option", { value, selected: value === chosen }, text ?? value)));
  return make("label", {}, label, select);
}
