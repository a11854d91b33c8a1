// The items behind a cell, or a judge's errors: filtered, searched and paged by the address's keys.

const PAGE = 40;
const USES_SHOWN = 4;
const FILTERS = {
  counted: (use) => use.amount > 0,
  assumed: (use) => use.assumed && !use.leftOut,
  "left-out": (use) => use.leftOut,
  all: () => true,
};

// The list that an address speaks of, with each of the slice's items and its trials there.
async function listOf(study, keys) {
  const cell = "cell" in keys ? known(study.cells, keys.cell, "cell") : null;
  const slice = study.slice(cell?.slice ?? keys.slice);
  const errors = study.errors.find((e) => e.criterion === slice.criterion && e.holdout === slice.holdout && e.judge === keys.errors);
  if (!cell && !errors) throw new Missing("This report has no labels for that judge and slice.");
  const list = await loadList(...(cell ?? errors).list);
  const parts = Object.hasOwn(study.averages, slice.part) ? study.averages[slice.part] : [slice.part];
  const items = new Map();
  for (let trial = 0; trial < study.trial_count; trial++) {
    const [use, place] = [list.useOf(trial), study.itemOf[trial]];
    if (!use || !(slice.part === "overall" || study.items.slices[place].some((name) => parts.includes(name)))) continue;
    if (!items.has(place)) items.set(place, []);
    items.get(place).push(trial);
  }
  return { ...list, cell, slice, items, averaged: Object.hasOwn(study.averages, slice.part) };
}

function filtered(list, wanted) {
  const rows = [...list.items].map(([place, all]) => {
    const trials = all.filter((trial) => wanted(list.useOf(trial)));
    const amounts = trials.map((trial) => list.useOf(trial).amount);
    return { place, trials, amount: amounts.reduce((a, b) => (list.by_item ? Math.max(a, b) : a + b), 0) };
  });
  return rows.filter((row) => row.trials.length);
}

const shownBy = (list, keys) => (Object.hasOwn(FILTERS, keys.show) ? keys.show : list.counted && !keys.verdict ? "counted" : "all");

async function rowsOf(study, list, keys) {
  const show = shownBy(list, keys);
  const fits = (use) => !keys.verdict || (!use.leftOut && use.verdict === keys.verdict && use.against === keys.against);
  const rows = filtered(list, (use) => FILTERS[show](use) && fits(use));
  if (show === "counted") rows.sort((a, b) => Math.round(1e6 * b.amount) - Math.round(1e6 * a.amount));
  const words = (keys.search ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  if (!words.length) return rows;
  const texts = await Promise.all(rows.map((row) => searchable(study, list, row)));
  return rows.filter((_, place) => words.every((word) => texts[place].includes(word)));
}

async function searchable(study, list, { place, trials }) {
  const [id, piece] = [study.items.id[place], study.items.piece[place]];
  const shown = trials.map(study.trial);
  const systems = [...new Set(shown.flatMap((trial) => [trial.first, trial.second]))];
  const texts = [id, study.items.slices[place], systems, shown.map((trial) => trial.probe)];
  if (piece >= 0) {
    const judges = study.judges.flatMap((judge, n) => (judge.name === list.judges[0] ? [n] : []));
    const [items, ...verdicts] = await Promise.all([load(`items-${piece}`), ...judges.map((n) => loadVerdicts(n, piece))]);
    const item = items[id];
    texts.push(item.question, item.context, item.reference, systems.map((system) => item.answers[system]));
    texts.push(verdicts.flatMap((own) => trials.map((trial) => own.get(trial)?.reply)));
  }
  return texts.flat().join("\n").toLowerCase();
}

const systemsOf = (trial) => joined([trial.first, trial.second].filter(Boolean).map(named), " against ");
const probeOf = (trial) => (trial.probe === "baseline" ? "" : `${trial.probe}${trial.repeat ? ` (no. ${trial.repeat})` : ""}`);

function withWinner(verdict, first, second) {
  const winner = second && (verdict === "first" ? first : verdict === "second" && second);
  return [make("b", {}, verdict), winner && [" (", named(winner), ")"]];
}

function useLine(list, trial) {
  const use = list.useOf(trial.trial);
  const order = [trial.first, trial.second];
  const parts = [
    use.verdict && [use.assumed && "no verdict, counted as ", withWinner(use.verdict, ...order)],
    use.against && [named(list.versus), " ", withWinner(use.against, ...(list.versus === "other order" ? order.toReversed() : order))],
    use.leftOut && `left out: ${use.leftOut}`,
  ].filter(Boolean);
  const about = [systemsOf(trial), probeOf(trial) && `, ${probeOf(trial)}`, parts.length > 0 && ": "];
  return make("p", { className: "use" }, about, joined(parts, "; "));
}

function itemRow(study, list, keys, { place, trials, amount }) {
  const id = study.items.id[place];
  const lines = list.by_item && shownBy(list, keys) === "counted" ? [] : trials;
  const size = list.by_item || list.graded ? brief(amount) : trials.length > 1 && `${amount} counted`;
  const row = make("li", {},
    para(link({ item: id, ...keys }, make("b", {}, named(id))), amount > 0 && size && tag(size), " ",
      make("span", { className: "excerpt" }, study.items.question[place])),
    lines.slice(0, USES_SHOWN).map((trial) => useLine(list, study.trial(trial))),
    lines.length > USES_SHOWN && faint(`and ${lines.length - USES_SHOWN} more`));
  Object.assign(row.dataset, { item: id, amount });
  return row;
}

async function listView(study, list, keys) {
  const status = make("p", { className: "caption", role: "status" });
  const entries = make("ol", { className: "items" });
  const more = make("button", { type: "button", className: "unprinted" }, "Show more");
  let turn = 0;
  async function update(changed) {
    const mine = ++turn;
    Object.assign(keys, changed);
    if (changed) history.replaceState(history.state, "", address(keys));
    if (keys.search) status.textContent = "Searching…";
    const rows = await rowsOf(study, list, keys);
    if (mine !== turn) return;
    const shown = rows.slice(0, Number(keys.rows) || PAGE);
    const trials = rows.reduce((sum, row) => sum + row.trials.length, 0);
    const only = keys.verdict ? ` where the verdict is ${keys.verdict} and the ${list.versus} ${keys.against}` : "";
    status.textContent = `${count(rows.length, "item")}${list.by_item ? "" : `, ${count(trials, "trial")}`}${only}.`;
    entries.replaceChildren(...shown.map((row) => itemRow(study, list, keys, row)));
    more.hidden = shown.length === rows.length;
  }
  const change = (changed) => update({ rows: "", ...changed }).catch((error) => (status.textContent = error.message));
  more.onclick = async () => {
    const before = entries.children.length;
    await change({ rows: 2 * before });
    entries.children[before]?.querySelector("a").focus();
  };
  const names = { counted: list.counted, assumed: "No verdict, but counted", "left-out": "Left out", all: "All items" };
  const options = Object.entries(names).map(([show, name]) => [show, name, filtered(list, FILTERS[show]).length])
    .filter(([show, name, n]) => name && (n || show === "counted" || show === shownBy(list, keys)))
    .map(([show, name, n]) => [show, `${name} (${count(n, "item")})`]);
  const search = make("input", { type: "search", value: keys.search ?? "", oninput: () => change({ search: search.value }) });
  await update();
  const held = study.items.piece.filter((piece) => piece >= 0).length;
  return [
    make("div", { className: "controls" },
      chooser("Show", options, shownBy(list, keys), (show) => change({ show, verdict: "", against: "" })),
      make("label", { className: "unprinted" }, "Search texts and replies", search)),
    held < study.items.id.length && note(
      `Every item is listed, but this report holds the texts of ${held.toLocaleString("en")} of ${count(study.items.id.length, "item")}: `,
      "those with the most errors and flips."),
    status, entries, more,
  ];
}

// Verdicts by what they are compared with. Each count leads to its items.
function confusion(list, keys) {
  const counts = new Map();
  for (const trial of [...list.items.values()].flat()) {
    const use = list.useOf(trial);
    if (!use.leftOut && use.verdict && use.against) counts.set(use, (counts.get(use) ?? 0) + 1);
  }
  const classes = (side) => [...new Set([...counts.keys()].map((use) => use[side]))].sort((a, b) => a - b || a.localeCompare(b));
  const [verdicts, others] = [classes("verdict"), classes("against")];
  if (!counts.size || Math.max(verdicts.length, others.length) > (list.graded ? 13 : 25) || list.averaged) return null;
  const [view] = Object.entries(keys);
  const rows = others.map((against) => [[named(list.versus), `: ${against}`], ...verdicts.map((verdict) => {
    const n = [...counts].reduce((sum, [use, k]) => sum + (use.verdict === verdict && use.against === against) * k, 0);
    return numberCell(n, n ? link({ [view[0]]: view[1], slice: keys.slice, verdict, against }, n) : 0);
  })]);
  return grid("Confusion table", [[named(list.judges[0]), " says"], ...verdicts], rows);
}
