// Shows the view that the address names. Back returns to the same place, with the same things open.

const VIEWS = { cell: cellView, item: itemView, judge: judgeView, errors: errorsView };
const main = document.querySelector("main");
const evidence = document.getElementById("evidence");
const studyTitle = document.title;
let latest = 0;
let chosenWith = "";

function remember(followed) {
  const open = Object.fromEntries([...evidence.querySelectorAll("details[data-key]")].map((d) => [d.dataset.key, d.open]));
  history.replaceState({ ...history.state, ...(followed && { followed }), scroll: scrollY, open }, "");
}

function go(keys) {
  chosenWith = document.activeElement.name;
  remember();
  location.hash = address(keys);
}

async function contentOf(view, keys) {
  try {
    return await view(await loadStudy(), keys);
  } catch (error) {
    if (!(error instanceof Missing)) throw error;
    return [h1("Not found"), para(error.message)];
  }
}

async function show(event) {
  const mine = ++latest;
  main.ariaBusy = true;
  const keys = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const [name] = Object.keys(keys);
  const view = Object.hasOwn(VIEWS, name) && VIEWS[name];
  const section = view ? evidence : document.getElementById(name)?.closest(".view:not(#evidence)") ?? document.getElementById("overview");
  const content = view ? await contentOf(view, keys) : [];
  while (drawing.length) await Promise.all(drawing.splice(0));
  if (mine !== latest) return;
  evidence.replaceChildren(make("div", {}, content));
  for (const other of document.querySelectorAll(".view")) other.classList.toggle("shown", other === section);
  for (const entry of document.querySelectorAll("nav a")) entry.ariaCurrent = entry.hash === `#${view ? name : section.id}` ? "page" : null;
  const heading = Object.assign(section.querySelector("h1"), { tabIndex: -1 });
  document.title = section.id === "overview" ? studyTitle : `${heading.textContent} · ${studyTitle}`;
  const isAsLeft = (element) => (chosenWith ? element.name === chosenWith : element.hash && element.hash === history.state?.followed);
  if (event) ([...section.querySelectorAll("a, select")].find(isAsLeft) ?? heading).focus({ preventScroll: true });
  chosenWith = "";
  scrollTo(0, history.state?.scroll ?? 0);
  main.ariaBusy = false;
}

let resting;
history.scrollRestoration = "manual";
document.querySelectorAll("table.sortable").forEach(sortAndFilter);
addEventListener("click", ({ target }) => target.closest("a") && remember(target.closest("a").hash));
addEventListener("scroll", () => {
  clearTimeout(resting);
  resting = setTimeout(remember, 200);
});
addEventListener("hashchange", (event) => {
  clearTimeout(resting);
  show(event);
});
addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("details:not([open], [data-key])");
  closed.forEach((details) => (details.open = true));
  addEventListener("afterprint", () => closed.forEach((details) => (details.open = false)), { once: true });
});
show();
