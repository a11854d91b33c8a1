// The ranking with ties that an item's verdicts are nearest to: the one that `explain --item` shows.

const SIGNS = { first: 1, tie: 0, second: -1 };

// Each verdict has `first`, `second` and `verdict`. Returns tiers, best first, and the verdicts that break them.
function nearestRanking(verdicts) {
  const systems = [...new Set(verdicts.flatMap((v) => [v.first, v.second]))].sort();
  const bit = (system) => 1 << systems.indexOf(system);
  const given = verdicts.filter((v) => v.verdict).map((v) => ({ ...v, a: bit(v.first), b: bit(v.second), sign: SIGNS[v.verdict] }));
  const breaks = (v, tier, set) => v.a & set && v.b & set && (v.a | v.b) & tier && v.sign !== !!(v.a & tier) - !!(v.b & tier);
  // For each set of systems, as a bit mask: the fewest broken verdicts, and the top tier that gives them.
  const [fewest, top] = [[0], [0]];
  for (let set = 1; set < 1 << systems.length; set++) {
    const within = given.filter((v) => v.a & set && v.b & set);
    fewest[set] = Infinity;
    for (let tier = set; tier; tier = (tier - 1) & set) {
      let cost = fewest[set ^ tier];
      for (let n = 0; n < within.length && cost <= fewest[set]; n++) if (breaks(within[n], tier, set)) cost++;
      if (cost <= fewest[set]) [fewest[set], top[set]] = [cost, tier];
    }
  }
  const [tiers, broken] = [[], []];
  for (let set = fewest.length - 1; set; set ^= top[set]) {
    tiers.push(systems.filter((system) => bit(system) & top[set]));
    broken.push(...given.filter((v) => breaks(v, top[set], set)));
  }
  return { tiers, broken };
}
