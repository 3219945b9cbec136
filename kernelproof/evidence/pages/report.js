"use strict";
const PAGE = 50;
const FAILURES = ["fail", "crash", "timeout"];
const byId = (id) => document.getElementById(id);

// Strings become text nodes, so nothing from a run is ever read as markup.
function make(tag, attributes = {}, ...children) {
  const drawn = ["svg", "rect"].includes(tag);
  const node = drawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// The more of a cell is wrong, the larger its square.
function picture(rows) {
  const side = 10, width = side * rows[0].length, height = side * rows.length;
  const svg = make("svg", { width, height, role: "img", "aria-label": "where the wrong elements lie" });
  rows.forEach((row, y) => [...row].forEach((digit, x) => {
    const size = digit > 0 ? 3 + (2 * digit) / 3 : 0, margin = (side - size) / 2;
    if (size) svg.append(make("rect", { x: side * x + margin, y: side * y + margin, width: size, height: size }));
  }));
  return svg;
}

function showHistograms({ targets, bins }) {
  byId("histograms").replaceChildren(...targets.map((target) => {
    const counts = new Map(Object.entries(target.histograms)).get(byId("errors-op").value) ?? bins.map(() => 0);
    const rows = counts.map((count, at) => make("tr", { class: at === bins.length - 1 && count ? "bad" : "" },
      make("th", { scope: "row" }, bins[at]),
      make("td", { class: "number" }, count.toLocaleString("en")),
      make("td", {}, make("div", { class: "bar", style: `width: ${(100 * count) / Math.max(1, ...counts)}%` }))));
    return make("div", {}, make("h3", {}, target.name), make("table", { class: "histogram" }, ...rows));
  }));
}

function command(text) {
  return make("div", { class: "command" }, make("pre", {}, text), make("button", { type: "button", "aria-live": "polite" }, "Copy"));
}

function caseRow({ ids, targets, notes }, at) {
  const quoted = `'${ids[at].replaceAll("'", "'\\''")}'`;
  const details = make("details", {}, make("summary", {}, make("code", {}, ids[at])));
  const cells = targets.map((target) => {
    const [status, check, ...texts] = notes[target.notes[at]], [stderr, rows] = target.details[at] ?? [];
    const lines = [`${target.name}: ${check || status}`, ...texts, stderr];
    details.append(make("pre", {}, lines.filter(Boolean).join("\n")), command(`${target.command} --case ${quoted}`));
    if (rows?.length) details.append(make("figure", { class: "picture" }, picture(rows)));
    const cell = (kind, text) => make("td", { class: kind, ...(targets.length > 1 && { "data-target": target.name }) }, text);
    if (FAILURES.includes(status)) return cell("bad", `✗ ${check}${target.new.has(at) ? ", new" : ""}`);
    return status === "pass" ? cell("good", `✓ ${(100 * target.usages[at]).toFixed(1)}% of bound`) : cell("soft", status);
  });
  return make("tr", {}, make("td", {}, details), ...cells);
}

// An id may be pasted in quotes, or with the whole of its command.
function wordsOf(text) {
  return text.toLowerCase().split("--case").at(-1).split(/\s+/).map((word) => word.replace(/^['"`‘“=]+|['"`’”]+$/g, "")).filter(Boolean);
}

// New failures come first, and then the other failures.
function matching({ ids, targets, notes }, filters) {
  const { op, dtype, status } = filters, words = wordsOf(filters.words);
  const said = words.length ? notes.map((note) => note.join(" ").toLowerCase()) : [];
  const ranks = [[], [], []];
  ids.forEach((id, at) => {
    if ((op && !id.startsWith(`${op}/`)) || (dtype && !id.startsWith(`/${dtype}/`, id.indexOf("/")))) return;
    const statuses = targets.map((target) => notes[target.notes[at]][0]);
    const fail = statuses.some((each) => FAILURES.includes(each)), isNew = targets.some((each) => each.new.has(at));
    const differs = (fail || statuses.includes("waived")) && statuses.includes("pass");
    if (status && !({ fail, new: isNew, differs }[status] ?? statuses.includes(status))) return;
    const found = (word) => id.toLowerCase().includes(word) || targets.some((each) => said[each.notes[at]].includes(word));
    if (words.every(found)) ranks[isNew ? 0 : fail ? 1 : 2].push(at);
  });
  return ranks.flat();
}

async function start() {
  for (const figure of document.querySelectorAll("[data-picture]")) figure.prepend(picture(figure.dataset.picture.split(" ")));
  const text = atob(byId("data").textContent), bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const data = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  for (const target of data.targets) target.new = new Set(target.new);

  const form = byId("filters"), rows = byId("rows");
  let found = [];
  function showMore() {
    rows.append(...found.slice(rows.childElementCount, rows.childElementCount + PAGE).map((at) => caseRow(data, at)));
    byId("more").hidden = rows.childElementCount === found.length;
  }
  function filter() {
    found = matching(data, Object.fromEntries(new FormData(form)));
    byId("count").textContent = `${found.length.toLocaleString("en")} of ${data.ids.length.toLocaleString("en")} cases`;
    rows.replaceChildren();
    showMore();
  }
  form.addEventListener("input", filter);
  form.addEventListener("reset", () => setTimeout(filter)); // the fields are cleared only after this event
  form.addEventListener("submit", (event) => event.preventDefault());
  byId("more").addEventListener("click", showMore);
  byId("errors-op").addEventListener("input", () => showHistograms(data));
  byId("matrix").addEventListener("click", ({ target }) => {
    if (!target.dataset.op) return;
    form.reset();
    form.elements.op.value = target.dataset.op;
    form.elements.dtype.value = target.dataset.dtype;
    filter();
  });
  showHistograms(data);
  filter();
}

start();
