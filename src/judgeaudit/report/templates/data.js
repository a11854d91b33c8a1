// Loading the evidence folder, a piece at a time.

class Missing extends Error {}

function once(compute) {
  const kept = new Map();
  return (...given) => {
    const key = given.join("\0");
    if (!kept.has(key)) kept.set(key, compute(...given));
    return kept.get(key);
  };
}

const arrivals = new Map();
window.judgeaudit = { loaded: (name, data, edition) => arrivals.get(name)(data, edition) };
const load = once((name) => new Promise((resolve, reject) => {
  const outdated = () => reject(new Missing("The study was run again, and this page is of the earlier results. Reload it."));
  arrivals.set(name, (data, edition) => (edition === document.body.dataset.edition ? resolve(data) : outdated()));
  const onerror = () => reject(new Missing("The evidence is missing. Keep this page in its results folder, and unzip all of it. After a rerun, reload it."));
  document.head.append(make("script", { src: `evidence/${name}.js`, onerror }));
}));

function unpacked(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let place = 0; place < bytes.length; place++) bytes[place] = binary.charCodeAt(place);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

async function numbers(text, length) {
  const buffer = await unpacked(text).arrayBuffer();
  return new ({ 1: Uint8Array, 2: Uint16Array }[buffer.byteLength / length] ?? Uint32Array)(buffer);
}

const loadStudy = once(async () => {
  const [index, rows] = await Promise.all([load("index"), load("cells")]);
  const columns = Object.fromEntries(await Promise.all(
    Object.entries(index.trials).map(async ([name, text]) => [name, await numbers(text, index.trial_count)])));
  const cells = rows.map(([id, judge, metric, subject, slice, probe, value, low, high, list]) =>
    ({ id, judge, metric, subject, slice, probe, value, low, high, list }));
  const slices = new Map(index.slices.map(([name, criterion, part, holdout]) => [name, { name, criterion, part, holdout }]));
  return {
    ...index,
    cells: new Map(cells.map((cell) => [cell.id, cell])),
    slices,
    places: new Map(index.items.id.map((id, place) => [id, place])),
    itemOf: columns.item,
    slice: (name) => known(slices, name || index.slices[0][0], "slice"),
    trial(trial) {
      const names = Object.entries(index.names).map(([column, values]) => [column, values[columns[column][trial]]]);
      return { trial, baseline: columns.baseline[trial], ...Object.fromEntries(names) };
    },
  };
});

function known(map, key, what) {
  if (!map.has(key)) throw new Missing(`This report has no ${what} “${key}”.`);
  return map.get(key);
}

const loadList = once(async (file, place) => {
  const [study, lists] = await Promise.all([loadStudy(), load(`lists-${file}`)]);
  const uses = lists[place].uses.map(([leftOut, verdict, against, assumed, amount]) => ({ leftOut, verdict, against, assumed, amount }));
  const codes = await numbers(lists[place].trials, study.trial_count);
  return { ...lists[place], uses, useOf: (trial) => uses[codes[trial] - 1] };
});

// One judge's verdicts in one piece, by trial.
const loadVerdicts = once(async (judge, piece) => {
  const columns = await load(`replies-${judge}-${piece}`);
  const row = (place) => Object.fromEntries(Object.entries(columns).map(([name, values]) => [name, values[place]]));
  return new Map(columns.trial.map((trial, place) => [trial, row(place)]));
});

const loadRequests = once(async (judge, piece) => unpacked(await load(`prompts-${judge}-${piece}`)).json());
