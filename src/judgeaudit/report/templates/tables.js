// Sorting and filtering the rows of a table.

function sortAndFilter(table) {
  const body = table.tBodies[0];
  const headings = [...table.tHead.lastElementChild.cells];
  if (body.rows.length < 2) return;
  headings.forEach((heading, column) => {
    const onclick = () => {
      const sign = heading.ariaSort === "ascending" ? -1 : 1;
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
      const order = (one, other) => {
        const [a, b] = [one, other].map((row) => row.cells[column]);
        if (!("value" in a.dataset)) return sign * a.textContent.localeCompare(b.textContent, "en", { numeric: true });
        const [x, y] = [a, b].map((cell) => Number(cell.dataset.value));
        return isNaN(x) - isNaN(y) || sign * (x - y) || 0;
      };
      body.append(...[...body.rows].sort(order));
    };
    heading.append(make("button", { type: "button", onclick }, ...heading.childNodes));
  });
  if (body.rows.length < 10) return;
  const oninput = ({ target }) => {
    for (const row of body.rows) row.hidden = !row.textContent.toLowerCase().includes(target.value.toLowerCase());
  };
  const ariaLabel = `Filter: ${table.parentElement.ariaLabel}`;
  table.parentElement.before(make("input", { type: "search", placeholder: "Filter rows", ariaLabel, oninput }));
}
