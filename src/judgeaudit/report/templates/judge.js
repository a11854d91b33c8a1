// The views that a judge and a slice are chosen for: their cells, and their errors.

const ARROWS = { higher: " ↑", lower: " ↓", "nearer 0": " →0", "": "" };
const heading = (about) => about.title + ARROWS[about.better];

function choosers(study, view, keys) {
  const judges = [["", "All judges"], ...study.judges.map((judge) => [judge.name])];
  const slices = [...study.slices.keys()].map((name) => [name]);
  return make("div", { className: "controls" },
    chooser("Judge", judges, keys[view], (judge) => go({ [view]: judge, slice: keys.slice })),
    slices.length > 1 && chooser("Slice", slices, study.slice(keys.slice).name, (slice) => go({ [view]: keys[view], slice })));
}

function sortable(scroll) {
  const holder = make("div", {}, scroll);
  sortAndFilter(scroll.firstChild);
  return holder;
}

function allJudges(study, slice, cells) {
  const plain = cells.filter((cell) => cell.probe === "baseline" && !cell.subject);
  const find = (judge, metric) => plain.find((cell) => cell.judge === judge && cell.metric === metric);
  const sign = study.metrics[study.headline[0]]?.better === "lower" ? 1 : -1;
  const place = (judge) => sign * (find(judge, study.headline[0])?.value ?? sign * Number.MAX_VALUE);
  const rows = study.judges.map((judge) => judge.name).sort((a, b) => place(a) - place(b)).map((judge) =>
    [link({ judge, slice: slice.name }, named(judge)), ...study.headline.map((metric) => cellEntry(study, find(judge, metric)))]);
  return sortable(grid("The judges", ["Judge", ...study.headline.map((metric) => heading(study.metrics[metric]))], rows));
}

async function judgeView(study, keys) {
  const slice = study.slice(keys.slice);
  const cells = [...study.cells.values()].filter((cell) => cell.slice === slice.name);
  const { judge } = keys;
  if (!judge) return [h1("Every judge, ", named(slice.name)), choosers(study, "judge", keys), allJudges(study, slice, cells)];
  const cards = new Map([...document.querySelectorAll("template")].map((card) => [card.dataset.judge, card]));
  const card = known(cards, judge, "judge").content.cloneNode(true);
  const own = cells.filter((cell) => cell.judge === judge || (cell.subject === judge && study.metrics[cell.metric].compares_judges));
  const leading = study.headline.flatMap((metric) => own.filter((c) => c.metric === metric && c.probe === "baseline"));
  const rows = () => own.map((cell) => [heading(study.metrics[cell.metric]), cellEntry(study, cell),
    named(cell.judge === judge ? cell.subject : cell.judge), cell.probe === "baseline" ? "" : cell.probe]);
  const hasErrors = study.errors.some((e) => e.judge === judge && e.criterion === slice.criterion && e.holdout === slice.holdout);
  return [
    h1(named(judge), ", ", named(slice.name)),
    choosers(study, "judge", keys),
    grid("Its leading measures", ["Slice", ...leading.map((cell) => heading(study.metrics[cell.metric]))],
      [[named(slice.name), ...leading.map((cell) => cellEntry(study, cell))]]),
    hasErrors && para(link({ errors: judge, slice: slice.name }, "Read its errors")),
    folded("cells", `All ${own.length} of its numbers in this slice`, () => sortable(grid("Its numbers", ["Metric", "Value", "Subject", "Probe"], rows()))),
    slice.part !== "overall" && note("The card below is about the slice overall, not this one."),
    card,
  ];
}

async function errorsView(study, keys) {
  const list = await listOf(study, keys);
  const top = [choosers(study, "errors", keys)];
  const terminal = folded("command", "The same in a terminal, or as a CSV file", () =>
    command("errors", study.study, ...(keys.errors ? ["--judge", keys.errors] : []), "--csv", "errors.csv"));
  if (keys.errors) {
    return [h1("The errors of ", named(keys.errors)), top, confusion(list, keys), terminal, await listView(study, list, keys)];
  }
  const rows = () => Promise.all(study.judges.map(async ({ name }) => {
    const own = await listOf(study, { errors: name, slice: keys.slice });
    const [wrong, used] = [FILTERS.counted, (use) => !use.leftOut].map((wanted) => filtered(own, wanted).flatMap((row) => row.trials).length);
    return [link({ errors: name, slice: keys.slice }, named(name)), numberCell(wrong, wrong), numberCell(used, used)];
  }));
  return [
    h1("Errors"), top,
    folded("judges", "Each judge's verdicts that differ from the label", async () =>
      sortable(grid("Errors by judge", ["Judge", "Errors", "Verdicts"], await rows())), true),
    terminal,
    h2("Labels that every judge disputes"),
    para("People err too, so check these labels. At least two judges gave a verdict on each, and none of them gave the label's."),
    await listView(study, list, keys),
  ];
}
