// The view of one cell.

// As in the tables: halves round up, from the ten digits that metrics.csv holds.
const FORMATS = [3, 0].map((digits) => new Intl.NumberFormat("en", {
  minimumFractionDigits: digits, maximumFractionDigits: digits, useGrouping: false, signDisplay: "negative",
}));

function figures(study, cell) {
  const shown = (value) => (value === null ? "–" : FORMATS[+study.metrics[cell.metric].is_count].format(String(value)));
  return [shown(cell.value), cell.low !== null && `[${shown(cell.low)}, ${shown(cell.high)}]`];
}

function cellEntry(study, cell) {
  if (!cell) return numberCell(null, "–");
  const [value, interval] = figures(study, cell);
  return numberCell(cell.value, link({ cell: cell.id }, value), " ", interval && make("small", {}, interval));
}

function cellName(study, cell) {
  const parts = [cell.judge, study.metrics[cell.metric].title, cell.subject, cell.slice];
  return joined([...parts, cell.probe !== "baseline" && `under ${cell.probe}`].filter(Boolean).map(named), ", ");
}

const sameButFor = (key, one, other) => ["judge", "metric", "subject", "slice", "probe"].every((k) => k === key || one[k] === other[k]);

async function cellView(study, keys) {
  const list = await listOf(study, keys);
  const { cell } = list;
  const [summary, about] = [list.summaries[cell.id], study.metrics[cell.metric]];
  const [value, interval] = figures(study, cell);
  const another = (key, label) => {
    const options = [...study.cells.values()].filter((other) => sameButFor(key, cell, other));
    return options.length > 1 && chooser(label, options.map((other) => [other.id, other[key]]), cell.id, (id) => go({ cell: id }));
  };
  const better = about.better && ` ${about.better[0].toUpperCase()}${about.better.slice(1)} is better.`;
  const movers = summary.movers.filter(([, change]) => change).map(([place, change]) => [
    link({ item: study.items.id[place], cell: cell.id, show: "all" }, named(study.items.id[place])),
    ` ${change > 0 ? "+" : ""}${brief(change)} `, make("span", { className: "excerpt" }, study.items.question[place])]);
  const leads = summary.derived_from.map((id) => study.cells.get(id))
    .map((lead) => [link({ cell: lead.id }, cellName(study, lead)), `: ${figures(study, lead)[0]}`]);
  return [
    h1(cellName(study, cell)),
    make("p", { className: "value" }, make("strong", {}, cell.value === null ? "undefined" : value), " ",
      interval ? [interval, make("small", {}, " 95% interval")] : make("small", {}, "with no interval")),
    para(about.definition, better),
    summary.published.map((p) => note(`Published: ${p.published} (${p.source}). Status: ${p.status.replace("_", " ")}. ${p.note}`)),
    make("div", { className: "controls unprinted" }, another("judge", "Judge"), another("slice", "Slice"), another("probe", "Probe")),
    h2("The arithmetic"),
    make("pre", { className: "code" }, summary.arithmetic.replace(/^(.*? = \S+) \((.*)\)$/, "$1\n\n$2")),
    confusion(list, keys),
    faint(`It uses ${count(summary.n, "verdict")} on ${count(summary.n_items, "item")}, and leaves out ${summary.excluded}.`,
      Object.entries(summary.left_out).map(([reason, n]) => ` For ${n}, ${reason}.`),
      summary.bounds && ` With them, it would lie between ${summary.bounds.map(brief).join(" and ")}.`),
    leads.length > 0 && folded("leads", "The cells that it is made from, or read with", () => bullets(leads), list.averaged),
    movers.length > 0 && folded("movers", "The items that move it most", () => bullets(movers)),
    folded("command", "The same in a terminal", () => command("explain", study.study, cell.id)),
    h2("The items"),
    await listView(study, list, keys),
  ];
}
