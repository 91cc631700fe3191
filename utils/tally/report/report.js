"use strict";
// Draws the report. Names enter the page as text nodes only, never as markup.

const ROWS_AT_ONCE = 500;
const MAX_INDENTED_DEPTH = 8;
const MAX_LABELLED_COLUMNS = 8;
const UNEVEN = 0.1;
const FULL_HEAT = 0.5;

const MARKS = {
  scaled: ["*", "scaled up from the part of the time that was counted"],
  estimated: ["~", "estimated from something else"],
  partial: ["?", "partial: some calls, threads or ranks have no value"],
  "not counted": ["n/c", "not counted"],
  unclosed: ["!", "unclosed: a call never ended, and counts until its thread did"],
};
const MEANINGS = {
  time: "A rank's threads count once where they ran side by side.",
  instant: "A rank's value is its mean reading.",
  derived: "A rank's value is the ratio of its counts.",
  sum: "A rank's value is the sum over its threads.",
};

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("data").textContent);
const parents = new Set(report.regions.map((region) => region.parent));
const measured = report.metrics.filter(({ kind }) => kind !== "count" && kind !== "time");
const view = { metric: null, folded: new Set(), rowLimit: ROWS_AT_ONCE };

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function printable(text) {
  return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (character) => "\\u" + character.charCodeAt(0).toString(16).padStart(4, "0"));
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const cellOf = (region) => region.metrics[view.metric.name];

function withUnit(value, units) {
  let unit = 0;
  for (; Math.abs(value) >= 999.995 && unit + 1 < units.length; unit++) value /= 1000;
  return `${value.toFixed(2)} ${units[unit]}`;
}

const formatTime = (ns) => withUnit(ns, ["ns", "\u00b5s", "ms", "s"]);

function formatValue(value, { kind, unit, is_time, data_type } = view.metric) {
  if (value === null) return "n/c";
  if (is_time) return formatTime(value);
  if (data_type === "double") return String(Number(value.toPrecision(6)));
  if (kind === "derived" && value && Math.abs(value) < 0.1) return String(Number(value.toPrecision(3)));
  if (kind === "derived" || (kind === "event" && unit && Math.abs(value) < 1e6)) return value.toFixed(2);
  if (Math.abs(value) >= 1e6) return withUnit(value / 1e6, [..."MGTPEZY"]);
  return value.toLocaleString("en", { maximumFractionDigits: 1 });
}

function mark(name) {
  return element("span", { className: "mark", title: MARKS[name][1] }, MARKS[name][0]);
}

function valueColumn(cell, figure, metric) {
  const column = element("td", {}, formatValue(cell[figure], metric));
  if (cell[figure] !== null && cell.quality !== "exact") column.append(mark(cell.quality));
  return column;
}

function toggle(index, table) {
  if (!view.folded.delete(index)) view.folded.add(index);
  draw();
  table.querySelector(`[data-region="${index}"] .fold`).focus({ preventScroll: true });
}

function foldButton(region, index) {
  if (!parents.has(index)) return element("span", { className: "fold" });
  const isOpen = !view.folded.has(index);
  return element("button", {
    className: "fold",
    ariaExpanded: String(isOpen),
    ariaLabel: printable(region.name),
    onclick: (event) => toggle(index, event.target.closest("table")),
  }, isOpen ? "\u25be" : "\u25b8");
}

function regionRow(region, index, ...columns) {
  const fold = foldButton(region, index);
  const label = element("div", { className: "label", title: printable(region.path) }, fold);
  fold.style.marginLeft = `${0.8 * Math.min(region.depth, MAX_INDENTED_DEPTH)}rem`;
  if (region.depth > MAX_INDENTED_DEPTH)
    label.append(element("span", { className: "level" }, `[${region.depth + 1}]`));
  label.append(element("span", { className: "name" }, printable(region.name)));
  if (region.unclosed) label.append(mark("unclosed"));
  const row = element("tr", {}, element("th", { scope: "row" }, label), ...columns);
  row.dataset.region = index;
  return row;
}

function barColumn(cell, scale) {
  const percent = (value) => `${Math.max(0, (100 * value) / scale)}%`;
  const track = element("div", { className: "track" });
  if (cell.mean !== null)
    track.append(element("div", { className: "mean", style: `width: ${percent(cell.mean)}` }));
  if (cell.max - cell.min > scale / 200)
    track.append(element("div", {
      className: "range",
      style: `left: ${percent(cell.min)}; right: ${percent(scale - cell.max)}`,
    }));
  return element("td", { className: "bar" }, track);
}

function treeRow(region, index, scale) {
  const cell = cellOf(region);
  return regionRow(region, index,
    barColumn(cell, scale),
    valueColumn(cell, "mean"),
    element("td", { className: cell.imbalance >= UNEVEN ? "uneven" : "" },
      cell.imbalance === null ? "\u2013" : `${(100 * cell.imbalance).toFixed(1)}%`),
    valueColumn(cell, "min"),
    valueColumn(cell, "max"),
    element("td", {}, cell.max_rank ?? "\u2013"),
    valueColumn(cell, "total"),
    element("td", {}, `${cell.ranks}/${report.ranks}`),
    element("td", {}, formatValue(region.calls, {})));
}

function whoIs({ rank, thread }, hasThreads = true) {
  return [report.ranks > 1 && `rank ${rank}`, hasThreads && thread !== undefined && `thread ${thread}`]
    .filter(Boolean).join(", ");
}

function overviewRow(region, index) {
  const [calls, time, self] = ["calls", "time", "self_time"].map((name) => region.metrics[name]);
  return regionRow(region, index,
    valueColumn(calls, "total", {}),
    ...[time, self].map((cell) => valueColumn(cell, "mean", { is_time: true })),
    element("td", {}, region.share === null ? "\u2013" : `${(100 * region.share).toFixed(1)}%`),
    element("td", {}, region.slowest ? whoIs(region.slowest, region.threads > 1) : ""),
    ...measured.map((metric) => valueColumn(region.metrics[metric.name], "total", metric)));
}

function groupName({ first, last }) {
  return first === last ? `rank ${first}` : `ranks ${first}\u2013${last}`;
}

function heatCell(cell, value, group, metric = view.metric, prefix = "") {
  const name = prefix + groupName(report.rank_groups[group]);
  if (value === null) return element("div", { className: "absent", title: `${name}: no value` });
  const excess = cell.mean ? (value - cell.mean) / Math.abs(cell.mean) : 0;
  const strength = Math.round(100 * Math.min(1, Math.abs(excess) / FULL_HEAT));
  const colour = excess > 0 ? "--hot" : "--cold";
  const text = formatValue(value, metric) + (MARKS[cell.quality]?.[0] ?? "");
  return element("div", {
    title: `${name}: ${text} (${excess < 0 ? "" : "+"}${(100 * excess).toFixed(1)}%)`,
    style: `background: color-mix(in oklab, var(${colour}) ${strength}%, var(--even))`,
  }, report.rank_groups.length <= MAX_LABELLED_COLUMNS ? text : "");
}

function heatRow(region, index) {
  const cell = cellOf(region);
  const cells = cell.by_rank.map((value, group) => heatCell(cell, value, group));
  return regionRow(region, index,
    element("td", {}, element("div", { className: "cells" }, ...cells)));
}

// Parents come first, so one pass finds what a fold hides.
function unfoldedRegions() {
  const isHidden = [];
  return [...report.regions.entries()].filter(([index, { parent }]) => {
    isHidden[index] = parent >= 0 && (isHidden[parent] || view.folded.has(parent));
    return !isHidden[index];
  });
}

function explainMetric() {
  const { name, kind } = view.metric;
  const used = new Set(report.regions.flatMap(({ metrics }) => Object.values(metrics).map(({ quality }) => quality)));
  if (report.regions.some((region) => region.unclosed)) used.add("unclosed");
  byId("marks").textContent = Object.keys(MARKS).filter((key) => used.has(key))
    .map((key) => MARKS[key].join(" ")).join(" \u00b7 ");
  byId("metric-name").textContent = printable(name);
  byId("meaning").textContent = (MEANINGS[name === "thread_time" ? "sum" : kind] ?? MEANINGS.sum) +
    " Imbalance is max / mean \u2212 1, among the ranks that entered the region.";
  byId("total-heading").textContent = ["instant", "derived"].includes(kind) ? "Overall" : "Total";
}

function draw() {
  const unfolded = unfoldedRegions();
  const shown = unfolded.slice(0, view.rowLimit);
  const scale = report.regions.reduce((most, region) => Math.max(most, cellOf(region).max), 0) || 1;
  byId("overview").tBodies[0].replaceChildren(...shown.map(([index, region]) => overviewRow(region, index)));
  byId("tree").tBodies[0].replaceChildren(
    ...shown.map(([index, region]) => treeRow(region, index, scale)));
  byId("heat").tBodies[0].replaceChildren(...shown.map(([index, region]) => heatRow(region, index)));
  byId("more").hidden = shown.length === unfolded.length;
  byId("more").textContent = `Show more (${counted(unfolded.length - shown.length, "row")} left)`;
  explainMetric();
}

function drawRankLabels(table) {
  const groups = report.rank_groups;
  const step = Math.ceil(groups.length / MAX_LABELLED_COLUMNS);
  // The last label needs room to its right.
  const labels = groups.map((group, i) =>
    element("div", {}, i % step === 0 && i + step / 2 <= groups.length ? group.first : ""));
  table.classList.toggle("many", step > 1);
  table.tHead.append(element("tr", {}, element("th", {}, "Rank"),
    element("th", {}, element("div", { className: "cells" }, ...labels))));
}

function describeRun({ command, host, hosts, job, start, time }) {
  const where = host && `on ${printable(host)}` + (hosts > 1 ? ` and ${counted(hosts - 1, "other host")}` : "");
  const when = time !== undefined && `${report.partial ? "partial: the first " : ""}${formatTime(time)}, ` +
    `from ${new Date(start / 1e6).toLocaleString("en-GB")}`;
  byId("run").append(command ? element("code", {}, printable(command) + " ") : "",
    [where, job && `job ${printable(job)}`, when].filter(Boolean).join(" \u00b7 "));
}

function drawHeadings() {
  const groups = report.rank_groups;
  describeRun(report.run);
  byId("summary").textContent = [counted(report.ranks, "rank"), counted(report.threads, "thread"),
    counted(report.regions.length, "region")].join(" \u00b7 ");
  for (const { file, cause } of report.skipped)
    byId("notices").append(element("li", {}, printable(`Skipped ${file}: ${cause}`)));
  byId("notices").append(...report.notes.map((note) => element("li", {}, note)));
  byId("metric").append(...report.metrics.map(({ name }) => element("option", {}, printable(name))));
  byId("findings").append(...report.findings.map((finding) => element("li", {}, printable(finding))));
  byId("overview").tHead.append(element("tr", {},
    ...["Region", "Calls", "Time", "Self", "Share", "Slowest", ...measured.map(({ name }) => name)]
      .map((heading) => element("th", {}, printable(heading)))));
  drawRankLabels(byId("heat"));
  drawRankLabels(byId("threads"));
  byId("heat-meaning").textContent = "Colour is the distance from the region's mean." +
    (groups.length < report.ranks ? " Each column shows the highest of a group of ranks." : "");
}

// The address keeps the metric, so that a link or a reload shows the same.
function showMetricFromAddress() {
  const named = (wanted) => report.metrics.find(({ name }) => name === wanted);
  view.metric = named(new URLSearchParams(location.hash.slice(1)).get("metric")) ?? named("time");
  byId("metric").selectedIndex = report.metrics.indexOf(view.metric);
  draw();
}

function changeView(changes) {
  Object.assign(view, changes);
  draw();
}

byId("metric").onchange = (event) => {
  changeView({ metric: report.metrics[event.target.selectedIndex] });
  history.replaceState(null, "", "#" + new URLSearchParams({ metric: view.metric.name }));
};
byId("fold-all").onclick = () => changeView({ folded: new Set(parents) });
byId("unfold-all").onclick = () => changeView({ folded: new Set() });
byId("more").onclick = () => changeView({ rowLimit: view.rowLimit + ROWS_AT_ONCE });
// Touch screens show no tooltips.
byId("heat").onpointerover = ({ target }) => {
  if (!target.matches("tbody .cells > *")) return;
  const region = report.regions[target.closest("tr").dataset.region];
  byId("pointed").textContent = `${printable(region.name)}, ${target.title}`;
};
window.onhashchange = showMetricFromAddress;
drawHeadings();
showMetricFromAddress();
