// What an edit changed in a text, word by word.

const MOST_COMPARISONS = 4e6;
const CONTEXT = 120;

// Runs of [kind, text], where the kind is "", "del" or "ins".
function changes(before, after) {
  const [a, b] = [before, after].map((text) => text.match(/\p{sc=Han}|[^\P{L}\p{sc=Han}]+|\p{N}+|[^]/gu) ?? []);
  let start = 0;
  let end = 0;
  const shorter = Math.min(a.length, b.length);
  while (start < shorter && a[start] === b[start]) start++;
  while (start + end < shorter && a.at(-1 - end) === b.at(-1 - end)) end++;
  const [x, y] = [a, b].map((words) => words.slice(start, words.length - end));
  const runs = [];
  const add = (kind, text) => {
    if (runs.at(-1)?.[0] === kind) runs.at(-1)[1] += text;
    else if (text) runs.push([kind, text]);
  };
  add("", a.slice(0, start).join(""));
  let [i, j] = [0, 0];
  if (x.length * y.length <= MOST_COMPARISONS) {
    // The longest common subsequence of x from i and y from j, in which spaces count for little.
    const longest = Array.from({ length: x.length + 1 }, () => new Uint16Array(y.length + 1));
    for (let m = x.length - 1; m >= 0; m--) {
      for (let n = y.length - 1; n >= 0; n--) {
        const kept = x[m] === y[n] ? longest[m + 1][n + 1] + (x[m].trim() ? 4 : 1) : 0;
        longest[m][n] = Math.max(kept, longest[m + 1][n], longest[m][n + 1]);
      }
    }
    while (i < x.length && j < y.length) {
      if (x[i] === y[j]) { add("", x[i++]); j++; }
      else if (longest[i + 1][j] >= longest[i][j + 1]) add("del", x[i++]);
      else add("ins", y[j++]);
    }
  }
  add("del", x.slice(i).join(""));
  add("ins", y.slice(j).join(""));
  add("", a.slice(a.length - end).join(""));
  return runs;
}

// Changes that only spaces keep apart read better as one.
function gathered(runs) {
  const found = [];
  runs.forEach(([kind, text], place) => {
    const inside = !kind && text === " " && place && place < runs.length - 1;
    if (!kind && !inside) return found.push({ same: text });
    if (!found.length || "same" in found.at(-1)) found.push({ del: "", ins: "" });
    for (const side of inside ? ["del", "ins"] : [kind]) found.at(-1)[side] += text;
  });
  return found;
}

function diffBlock(before, after) {
  const shortened = (text, letters = [...text]) =>
    letters.length > 3 * CONTEXT ? `${letters.slice(0, CONTEXT).join("")} […] ${letters.slice(-CONTEXT).join("")}` : text;
  const visible = (text) => (text.trim() ? text : text.replaceAll("\n", "↵\n"));
  return block(gathered(changes(before, after)).map((run) =>
    "same" in run ? shortened(run.same) : ["del", "ins"].map((kind) => run[kind] && make(kind, {}, visible(run[kind])))));
}
