"use strict";
// Draws a comparison. Names enter the page as text nodes only, never as markup.

const ROWS_AT_ONCE = 200;
const MARKS = { scaled: "*", estimated: "~", partial: "?" };
const REMARKS = { new: "new", gone: "gone", noise: "within the noise" };

const byId = (id) => document.getElementById(id);
const comparison = JSON.parse(byId("data").textContent);
const metrics = [...new Set(comparison.rows.map(({ metric }) => metric))];
let rowLimit = ROWS_AT_ONCE;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function formatValue(value, isTime) {
  if (value === null) return "\u2013";
  const units = isTime ? [" ns", " \u00b5s", " ms", " s"] : ["", " k", " M", " G", " T", " P"];
  let unit = 0;
  for (; Math.abs(value) >= 999.95 && unit + 1 < units.length; unit++) value /= 1000;
  return Number(value.toPrecision(4)) + units[unit];
}

function bar({ relative, verdict }) {
  const width = 50 * Math.min(1, Math.abs(relative ?? 0));
  const colour = verdict === "noise" ? "--rule" : relative > 0 ? "--hot" : "--cold";
  return element("td", { className: "bar" }, element("div", { className: "track" }, element("div", {
    className: "mean",
    style: `width: ${width}%; margin-left: ${relative > 0 ? 50 : 50 - width}%; background: var(${colour})`,
  })));
}

function tableRow(row) {
  const cell = (text, className = "") => element("td", { className }, text);
  const value = (side) => cell(formatValue(row[side], row.is_time) + (MARKS[row[`${side}_quality`]] ?? ""));
  return element("tr", {},
    element("th", { scope: "row" },
      element("div", { className: "label", title: row.name }, element("span", { className: "name" }, row.name))),
    cell(row.metric), value("before"), value("after"), value("change"),
    cell(row.relative === null ? "" : `${row.relative > 0 ? "+" : ""}${(100 * row.relative).toFixed(1)}%`),
    bar(row),
    row.over_limit ? cell("over the limit", "uneven") : cell(REMARKS[row.verdict] ?? ""));
}

function draw() {
  const wanted = metrics[byId("metric").selectedIndex - 1];
  const rows = comparison.rows.filter(({ metric }) => wanted === undefined || metric === wanted);
  byId("tree").tBodies[0].replaceChildren(...rows.slice(0, rowLimit).map(tableRow));
  byId("more").hidden = rows.length <= rowLimit;
  byId("more").textContent = `Show more (${rows.length - rowLimit} left)`;
}

byId("summary").textContent = `From ${comparison.before} to ${comparison.after}`;
byId("notices").append(...comparison.notes.map((note) => element("li", {}, note)));
byId("metric").append(...metrics.map((name) => element("option", {}, name)));
byId("metric").onchange = draw;
byId("more").onclick = () => {
  rowLimit += ROWS_AT_ONCE;
  draw();
};
draw();
