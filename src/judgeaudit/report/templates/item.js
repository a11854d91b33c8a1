// The view of one item: its texts and votes, and every verdict down to its prompt and reply.

const asText = (value) => (typeof value === "string" ? value : Array.isArray(value) ? value.map(asText).join("\n") : JSON.stringify(value));

function turnsOf(request) {
  const turns = request.messages?.map(({ role, content }) => [role, content]) ?? Object.entries(request.argument ?? {});
  return turns.map(([role, content]) => [role, asText(content)]);
}
const transcript = (request) => turnsOf(request).map(([role, text]) => `${role}:\n${text}`).join("\n\n");

// The parser drops Markdown before it reads, so that may stand between the characters.
function withPartRead(reply, read) {
  const letters = [...(read ?? "")].slice(-300).map((c) => c.replace(/[\\^$.*+?()[\]{}|]/, "\\$&"));
  const found = read && [...reply.matchAll(new RegExp(letters.join("[*_`\\\\\"]*"), "g"))].at(-1);
  if (!found) return block(reply);
  const mark = make("mark", {}, found[0]);
  const shown = block(reply.slice(0, found.index), mark, reply.slice(found.index + found[0].length));
  requestAnimationFrame(() => (shown.scrollTop = mark.offsetTop - shown.offsetTop - shown.clientHeight / 2));
  return shown;
}

class ItemView {
  constructor(study, keys, list, item, verdicts) {
    Object.assign(this, { study, keys, list, item, verdicts });
    this.place = study.places.get(item.item);
    this.piece = study.items.piece[this.place];
    this.trials = [];
    for (let trial = study.itemOf.indexOf(this.place); study.itemOf[trial] === this.place; trial++) this.trials.push(study.trial(trial));
    const listed = list?.items.get(this.place) ?? [];
    this.counted = new Set(listed.filter((trial) => list.useOf(trial).amount > 0 && !list.by_item));
    this.listed = new Set(listed);
    this.judge = list?.judges[0] ?? keys.judge;
    if (listed.length && list.cell && study.metrics[list.cell.metric].fits_ranking) {
      this.ranking = nearestRanking(listed.map((trial) => ({ ...study.trial(trial), verdict: this.row(this.judge, trial).verdict })));
      this.counted = new Set(this.ranking.broken.map((verdict) => verdict.trial));
    }
  }

  row(judge, trial) {
    return this.verdicts[this.study.judges.findIndex(({ name }) => name === judge)].get(trial);
  }

  said(row, trial) {
    return row.verdict ? withWinner(row.verdict, trial.first, trial.second) : make("b", {}, row.status);
  }

  async request(judge, trial) {
    return judge.prompts === null ? undefined : (await loadRequests(judge.prompts, this.piece))[trial];
  }

  async edit(judge, trial) {
    const edit = this.item.edits[trial.trial];
    if (!edit) return faint("The file that this verdict comes from does not say what the probe changed.");
    const [before, after] = await Promise.all([trial.baseline, trial.trial].map((t) => this.request(judge, t)));
    if (edit.repeat) return faint("The same prompt was sent again.");
    if (before && after) return [h3("The edit, against the baseline's prompt"), diffBlock(transcript(before), transcript(after))];
    const { answers } = this.item;
    const texts = { ...this.item.fields, ...this.item, answer: answers[trial.first], first: answers[trial.first], second: answers[trial.second] };
    const { scene = {}, ...others } = edit;
    return [
      Object.entries(scene).map(([name, text]) => [h3(`The edit to the ${name}${trial.second && name !== "question" ? " answer" : ""}`), diffBlock(asText(texts[name] ?? ""), asText(text))]),
      Object.entries(others).map(([name, value]) => faint(`The edit: ${name} ${[value].flat().join(", ")}.`)),
    ];
  }

  async verdictBody(judge, trial, row) {
    const parents = JSON.parse(row.parents || "[]").map(([name, number]) => {
      const own = this.study.trial(number);
      return [named(name === judge.name ? own.first : name), ": ", this.said(this.row(name, number), own)];
    });
    const request = await this.request(judge, trial.trial);
    const baseline = probeOf(trial) && this.row(judge.name, trial.baseline);
    const chances = JSON.parse(row.probabilities || "[]").map(([value, chance]) => `${this.study.words[value] ?? value} ${brief(chance)}`);
    const [key, file] = [`${trial.trial} ${judge.name}`, judge.files[row.source ?? 0]];
    return [
      probeOf(trial) && (await this.edit(judge, trial)),
      parents.length > 0 && [h3({ panel: "Its members' votes", cascade: "The members that it asked, in turn" }[judge.kind] ?? "Its score for each answer"), bullets(parents)],
      row.reply && [h3(judge.kind === "debate" ? "The debate" : "The reply"), withPartRead(row.reply, row.read)],
      row.reason && note(`The reply ${row.reason}.`),
      row.read && faint("The part that was read: ", make("code", {}, named(row.read))),
      row.score && faint(`Its score: ${row.score}.`),
      row.cost && faint(`Its cost: ${row.cost}.`),
      chances.length > 0 && faint(`Its probabilities: ${chances.join(", ")}.`),
      file && faint("Recorded in ", named(file), `, row ${row.row}`,
        !row.reply ? ", with no reply." : row.verdict && !row.read ? ", which gives the verdict too." : "."),
      baseline?.reply && folded(`${key} before`, "The baseline's reply", () => withPartRead(baseline.reply, baseline.read)),
      request && folded(`${key} prompt`, judge.kind === "debate" ? "The last member's last prompt" : request.messages ? "The prompt as sent" : "What the function was given", () =>
        turnsOf(request).map(([role, text]) => [h3(role), block(text)])),
      request === null && faint("Its prompt was not in the call store when this report was made."),
    ];
  }

  verdict(judge, trial, open) {
    const row = this.row(judge.name, trial.trial);
    const before = probeOf(trial) && this.row(judge.name, trial.baseline);
    const counted = judge.name === this.judge && this.counted.has(trial.trial);
    const error = this.study.graded ? [`${brief(row.wrong ?? 0)} from the label`, row.wrong < 1 ? "mild" : ""] : ["differs from the label"];
    const summary = [
      make("b", {}, named(judge.name)),
      trial.second && [", ", named(trial.first), " first"], probeOf(trial) && `, ${probeOf(trial)}`, ": ",
      before && [this.said(before, trial), " → "], this.said(row, trial),
      counted && this.ranking && tag("breaks the ranking"), row.flip > 0 && tag("flip"), row.wrong > 0 && tag(...error), row.swapped > 0 && tag("changes with the order", "mild"),
    ];
    return folded(`${trial.trial} ${judge.name}`, summary, () => this.verdictBody(judge, trial, row), open, `verdict${counted ? " counted" : ""}`);
  }

  isInView(trial) {
    if (this.list) return (this.counted.size ? this.counted : this.listed).has(trial.trial);
    return trial.probe === (this.keys.probe ?? "baseline");
  }

  // One judge's verdicts on an answer or a pair. Probes that are not in view are folded together.
  verdictsOf(judge, trials) {
    const own = trials.filter((trial) => this.row(judge.name, trial.trial));
    const isCompared = judge.name === this.judge || (this.list?.judges.length === 2 && this.list.judges.includes(judge.name));
    const isOpen = (trial) => (isCompared || this.study.judges.length === 1) && this.isInView(trial);
    const isControl = (trial) => isCompared && this.list?.versus === "neutral edit" && trial.probe === `${this.list.cell.probe}:neutral`;
    const apart = own.filter((trial) => probeOf(trial) && !isOpen(trial) && !isControl(trial));
    const flips = apart.filter((trial) => this.row(judge.name, trial.trial).flip).length;
    const key = `${trials[0].trial} ${judge.name} probes`;
    return [
      own.filter((trial) => !apart.includes(trial)).map((trial) => this.verdict(judge, trial, isOpen(trial))),
      apart.length > 0 && folded(key, [named(judge.name), `, ${count(apart.length, "more verdict")} under probes`, flips > 0 && tag(count(flips, "flip"))],
        () => apart.map((trial) => this.verdict(judge, trial, false)), false, "verdict"),
    ];
  }

  group(trials, open) {
    const [{ first, second, criterion, trial }] = trials;
    const systems = [first, second].filter(Boolean);
    const votes = this.item.votes.filter((v) => v.criterion === criterion && [v.first, v.second].sort().join("\0") === [first, second].sort().join("\0"));
    const label = this.item.labels[trial];
    const judges = this.study.judges.toSorted((a, b) => (b.name === this.judge) - (a.name === this.judge));
    const summary = [first ? systemsOf(trials[0]) : "The answer", criterion && [", ", named(criterion)],
      label && [". Label: ", withWinner(label, first, second)], trials.some((t) => this.counted.has(t.trial)) && tag("counted")];
    return folded(`${trial}`, summary, () => [
      make("div", { className: "sides" }, (first ? systems : [first]).map((system) =>
        make("div", {}, h3(system ? ["The answer of ", named(system)] : "The answer"), block(this.item.answers[system])))),
      votes.length > 0 && [h3("The votes"), para(joined(votes.map((v) =>
        [v.rater && [named(v.rater), ": "], withWinner(String(v.verdict), v.first, v.second)]), "; "), !label && ". They have no majority.")],
      h3("The verdicts"),
      judges.map((judge) => this.verdictsOf(judge, trials)),
    ], open, "group");
  }

  groups() {
    const found = new Map();
    for (const trial of this.trials) {
      const key = JSON.stringify([trial.criterion, ...[trial.first, trial.second].sort()]);
      if (!found.has(key)) found.set(key, []);
      found.get(key).push(trial);
    }
    const inView = (trials) => trials.some((trial) => this.isInView(trial));
    const baselineFirst = (trials) => trials.toSorted((a, b) => !!probeOf(a) - !!probeOf(b));
    return [...found.values()].sort((a, b) => inView(b) - inView(a))
      .map((trials, place) => this.group(baselineFirst(trials), !place || (place < 3 && this.counted.size > 0 && inView(trials))));
  }

  content() {
    const { item } = this;
    const fields = Object.entries(item.fields ?? {});
    return [
      h2("The question"), block(item.question),
      item.context.length > 0 && folded("context", "The context", () => item.context.map((text) => block(text))),
      item.reference.length > 0 && [h3(item.reference.length > 1 ? "The references" : "The reference"), block(item.reference.join("\n"))],
      fields.length > 0 && folded("fields", "Its other columns", () => fields.map(([name, value]) => [h3(name), block(asText(value))])),
      Object.entries(this.list?.workings[this.place] ?? {}).map(([name, texts]) => [h3(name), texts.length ? bullets(texts.map(named)) : faint("None.")]),
      this.ranking && [h2("The nearest ranking"),
        make("p", { className: "ranking" }, joined(this.ranking.tiers.map((tier) => joined(tier.map(named), " = ")), " > ")),
        faint(`To fit it, ${count(this.counted.size, "verdict")} would have to change. They are marked below. Another ranking may fit as well.`)],
      h2("The answers and verdicts"), this.groups(),
    ];
  }
}

async function itemView(study, keys) {
  const { item: id, ...from } = keys;
  const place = known(study.places, id, "item");
  const list = "cell" in from || "errors" in from ? await listOf(study, from) : null;
  const rows = list ? await rowsOf(study, list, from) : [];
  const at = rows.findIndex((row) => row.place === place);
  const step = (by, text) => at >= 0 && rows[at + by] && link({ item: study.items.id[rows[at + by].place], ...from }, text);
  const source = list?.cell ? cellName(study, list.cell) : from.errors ? ["The errors of ", named(from.errors)] : "Disputed labels";
  const top = [
    h1("Item ", named(id)),
    list && make("p", { className: "steps" }, link("cell" in from ? { cell: from.cell, ...from } : { errors: from.errors, ...from }, "↑ ", source),
      at >= 0 && make("span", {}, `${at + 1} of ${rows.length}`), step(-1, "← Previous"), step(1, "Next →")),
  ];
  const cell = list?.cell ?? [...study.cells.values()].find((c) => c.judge === (from.errors || study.judges[0].name));
  const terminal = command("explain", study.study, cell.id, "--item", id);
  const piece = study.items.piece[place];
  if (piece < 0) return [top, note("The study is too large for the report to hold this item's texts. This command shows them."), terminal];
  const [items, ...verdicts] = await Promise.all([load(`items-${piece}`), ...study.judges.map((_, n) => loadVerdicts(n, piece))]);
  return [top, new ItemView(study, keys, list, items[id], verdicts).content(), folded("command", "Each call's key, time and cost, in a terminal", () => terminal)];
}
