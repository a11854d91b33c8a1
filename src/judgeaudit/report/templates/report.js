// Sorts and filters tables, and opens the evidence behind a cell. Text is never parsed as HTML.
"use strict";
(() => {
  const folder = `${document.body.dataset.up}evidence/`;
  const loading = new Map();
  window.judgeaudit = { loaded: (name, data) => loading.get(name).resolve(data) };

  function load(name) {
    if (!loading.has(name)) {
      const entry = {};
      entry.promise = new Promise((resolve, reject) => {
        entry.resolve = resolve;
        document.head.append(make("script", { src: `${folder}${name}.js`, onerror: reject }));
      });
      loading.set(name, entry);
    }
    return loading.get(name).promise;
  }

  function make(tag, properties, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children.flat(3).filter((child) => child || child === 0));
    return element;
  }
  const button = (onclick, ...label) => make("button", { type: "button", onclick }, label);
  const faint = (...text) => make("p", { className: "caption" }, text);
  const block = (text) => make("pre", {}, text || "(empty)");
  const figure = (value) => (value === null ? "undefined" : String(Number(value.toPrecision(4))));
  const quoted = (text) => (/^[\w/@.:+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

  function sortAndFilter(table) {
    const body = table.tBodies[0];
    const headings = [...table.tHead.lastElementChild.cells];
    headings.forEach((heading, column) => {
      const sort = () => {
        const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
        headings.forEach((other) => other.removeAttribute("aria-sort"));
        heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
        const order = (one, other) => {
          const [a, b] = [one, other].map((row) => row.cells[column]);
          if (!("value" in a.dataset)) {
            return sign * a.textContent.localeCompare(b.textContent, "en", { numeric: true });
          }
          const [x, y] = [a, b].map((cell) => Number(cell.dataset.value));
          return isNaN(x) - isNaN(y) || sign * (x - y) || 0;
        };
        body.append(...[...body.rows].sort(order));
      };
      heading.append(button(sort, ...heading.childNodes));
    });
    if (body.rows.length < 6) return;
    const filter = make("input", { type: "search", placeholder: "Filter rows" });
    filter.setAttribute("aria-label", `Filter: ${table.parentElement.getAttribute("aria-label")}`);
    filter.oninput = () => {
      const wanted = filter.value.toLowerCase();
      for (const row of body.rows) row.hidden = !row.textContent.toLowerCase().includes(wanted);
    };
    table.parentElement.before(filter);
  }

  const dialog = make("dialog", { onclick: (event) => event.target === dialog && dialog.close() });
  dialog.setAttribute("aria-labelledby", "evidence-title");

  function show(title, ...content) {
    const heading = make("h2", { id: "evidence-title", tabIndex: -1 }, title);
    const close = button(() => dialog.close(), "Close");
    dialog.replaceChildren(make("div", {}, make("header", {}, heading, close), content));
    if (!dialog.open) dialog.showModal();
    dialog.scrollTop = 0;
    heading.focus();
  }
  const lost = () => show("No evidence", "Keep this page together with its evidence folder.");

  async function openCell(id) {
    const index = await load("index");
    const cell = (await load(`cells-${index.cells[id]}`))[id];
    const parts = index.averages[cell.part] ?? [cell.part];
    const inSlice = ([, slice]) => cell.part === "overall" || parts.includes(slice || "(none)");
    const files = new Map(index.items.filter(inSlice).map(([item, , file]) => [item, file]));
    const open = (item) => openItem(index, cell, item, files.get(item)).catch(lost);
    const chooser = make("select", {}, [...files.keys()].map((i) => make("option", { value: i }, i)));
    chooser.setAttribute("aria-label", "Item");
    const list = (title, entries) =>
      entries.length && [make("h3", {}, title), make("ul", {}, entries.map((e) => make("li", {}, e)))] || "";
    const interval = cell.low === null ? "no interval" : `95% interval ${figure(cell.low)} to ${figure(cell.high)}`;
    show(
      id,
      make("p", {}, make("strong", {}, `${cell.title} ${figure(cell.value)}`), `, ${interval}. ${cell.definition}`),
      make("p", {}, make("code", {}, cell.arithmetic)),
      faint(`${cell.n} verdicts on ${cell.n_items} items are used, and ${cell.excluded} left out.`),
      list("Trials with no verdict that count all the same", Object.entries(cell.assumed).slice(0, 8).map(
        ([item, n]) => [files.has(item) ? button(() => open(item), item) : item, `: ${n}`])),
      list("Left out", [
        ...Object.entries(cell.left_out).map(([reason, n]) => `${n}: ${reason}`),
        ...(cell.bounds ? [`With them, it would lie between ${cell.bounds.map(figure).join(" and ")}.`] : []),
      ]),
      list("Published", cell.published.map((p) => `${p.published} (${p.source}): ${p.status}. ${p.note}`)),
      list("Derived from", cell.derived_from.map((lead) => button(() => openCell(lead).catch(lost), lead))),
      list("The items that move it most", cell.movers.map((mover) => [
        files.has(mover.item) ? button(() => open(mover.item), mover.item) : mover.item,
        ` ${mover.moves_it_by > 0 ? "+" : ""}${figure(mover.moves_it_by)} · ${mover.question}`,
      ])),
      files.size > 0 && make("p", {}, chooser, " ", button(() => open(chooser.value), "Open this item")),
      index.items.length < index.all_items && make("p", { className: "note" },
        `This report holds a sample: ${index.items.length} of ${index.all_items} items. For any other, add --item ITEM to this command.`),
      block(`${index.command} ${quoted(id)}`),
    );
  }

  const winnerOf = (row) => ({ first: row.first, second: row.second })[row.verdict];

  function verdictCard(row, judge) {
    const order = row.second ? `${row.first} first, ${row.second} second` : row.first;
    const probe = row.probe === "baseline" ? "" : ` · ${row.probe} ${row.repeat || ""}`;
    const winner = winnerOf(row);
    const verdict = `${row.verdict ?? row.status}${winner ? ` (${winner})` : ""}`;
    return make("div", {},
      make("p", {}, `${judge} · ${order}${probe}: `, make("strong", {}, verdict)),
      Object.entries(row.edit ?? {}).map(([name, text]) => [faint(`The edited ${name}:`), block(String(text))]),
      row.edit && faint("The reply:"),
      block(row.reply),
      row.source && faint(`${row.source}, row ${row.row}`));
  }

  async function openItem(index, cell, name, file) {
    const item = await load(`item-${file}`);
    const family = cell.probe.split(":turn-")[0];
    const ofProbe = ({ probe }) =>
      ["baseline", family, `${family}:neutral`].includes(probe) || probe.startsWith(`${family}-`) || family === "all probes";
    const groups = new Map();
    const groupOf = (row) => {
      const systems = [row.first, row.second].filter(Boolean).sort();
      const key = JSON.stringify(systems);
      if (!groups.has(key)) groups.set(key, { systems, cards: [], votes: [] });
      return groups.get(key);
    };
    const { system } = cell;
    const relevant = (row) => row.criterion === cell.criterion && (!system || [row.first, row.second].includes(system));
    for (const judge of cell.judges.filter((known) => Object.hasOwn(item.verdicts, known))) {
      item.verdicts[judge].filter(relevant).filter(ofProbe).forEach((row) => groupOf(row).cards.push(verdictCard(row, judge)));
    }
    item.votes.filter(relevant).forEach((vote) => groupOf(vote).votes.push(
      `${vote.rater && `${vote.rater}: `}${winnerOf(vote) ?? vote.verdict}`));
    show(
      `Item ${name}`,
      make("p", {}, button(() => openCell(cell.cell), `← ${cell.cell}`)),
      block(item.question),
      item.context.length > 0 && make("details", {}, make("summary", {}, "Context"), item.context.map(block)),
      item.reference.length > 0 && faint(`Reference: ${item.reference.join(" / ")}`),
      [...groups.values()].map(({ systems, cards, votes }) => make("section", {},
        make("h3", {}, systems.join(" against ")),
        make("div", { className: "sides" }, systems.map((s) => make("div", {}, faint(`The answer of ${s}`), block(item.answers[s])))),
        votes.length > 0 && faint(`Votes: ${votes.join(", ")}`),
        make("div", { className: "sides replies" }, cards))),
      faint("For each prompt as sent, and its call:"),
      block(`${index.command} ${quoted(cell.cell)} --item ${quoted(name)}`),
    );
  }

  document.body.append(dialog);
  document.querySelectorAll("table.board").forEach(sortAndFilter);
  for (const cell of document.querySelectorAll("[data-cell]")) {
    const opener = button(() => openCell(cell.dataset.cell).catch(lost), ...cell.childNodes);
    cell.append(Object.assign(opener, { title: `Evidence for ${cell.dataset.cell}` }));
  }
})();
