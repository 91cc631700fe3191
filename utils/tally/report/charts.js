// The charts, in SVG. This follows report.js in one script.

const MAX_CHARTS = 4;
const MAX_CHOICES = 200;
const MAX_POINTS = 200;
const MAX_LABELLED_POINTS = 12;

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const line = (kind, x1, y1, x2, y2) => shape("line", { class: kind, x1, y1, x2, y2 });
const label = (text, x, y, anchor, more = {}) => shape("text", { x, y, "text-anchor": anchor, ...more }, text);
const brief = (value) => String(Number(value.toPrecision(3)));

// Whole decades round the values, and the function that places a value between two pixels.
function logAxis(values, from, to) {
  const low = Math.floor(Math.log10(Math.min(...values)));
  const high = Math.max(low + 1, Math.ceil(Math.log10(Math.max(...values))));
  const place = (value) => from + ((to - from) * (Math.log10(value) - low)) / (high - low);
  const ticks = Array.from({ length: high - low + 1 }, (_, i) => 10 ** (low + i));
  return Object.assign(place, { ticks, first: ticks[0], last: ticks.at(-1) });
}

function roofsFor(cores, unit) {
  return report.roofs.roofs.filter((roof) => roof.unit === unit && roof.one_core > 0).map((roof) => {
    const sum = Math.min(cores, report.roofs.cores) * roof.one_core;
    return { name: printable(roof.name), height: cores > 1 && roof.all_cores > 0 ? Math.min(sum, roof.all_cores) : sum };
  });
}

function rooflineChart(cores, regions) {
  const [left, right, top, bottom] = [56, 740, 14, 330];
  const peaks = roofsFor(cores, "GFLOP/s"), slopes = roofsFor(cores, "GB/s");
  const highest = Math.max(...peaks.map(({ height }) => height));
  const points = regions.map(({ roofline }) => roofline);
  const x = logAxis([0.01, ...slopes.map(({ height }) => (2 * highest) / height),
    ...points.map(({ intensity }) => intensity).filter((value) => value > 0)], left, right);
  const y = logAxis([highest * 1.2, ...slopes.map(({ height }) => height * x.first),
    ...points.map(({ gflops }) => gflops)], bottom, top);
  const tilt = (Math.atan2(y(10) - y(1), x(10) - x(1)) * 180) / Math.PI;
  const fastest = Math.max(...slopes.map(({ height }) => height));

  return shape("svg", { class: "chart", viewBox: "0 0 760 372", role: "img" },
    ...x.ticks.flatMap((tick) =>
      [line("grid", x(tick), top, x(tick), bottom), label(brief(tick), x(tick), bottom + 16, "middle")]),
    ...y.ticks.flatMap((tick) =>
      [line("grid", left, y(tick), right, y(tick)), label(brief(tick), left - 6, y(tick) + 4, "end")]),
    label(`FLOP/byte, on ${counted(cores, "core")}`, (left + right) / 2, bottom + 36, "middle"),
    label("GFLOP/s", 0, 0, "middle", { transform: `translate(12 ${(top + bottom) / 2}) rotate(-90)` }),
    ...peaks.flatMap(({ name, height }) => [
      line("roof", Math.max(left, x(height / fastest)), y(height), right, y(height)),
      label(`${name} ${brief(height)} GFLOP/s`, right - 4, y(height) - 4, "end")]),
    ...slopes.flatMap(({ name, height }, i) => {
      const at = x.first * 1.3 * (i % 2 ? 6 : 1);
      return [line("roof", left, y(height * x.first), x(highest / height), y(highest)),
        label(`${name} ${brief(height)} GB/s`, 0, -3, "start",
          { transform: `translate(${x(at)} ${y(height * at)}) rotate(${tilt})` })];
    }),
    ...regions.flatMap((region, i) => {
      const { intensity, gflops, attainable, roof } = region.roofline;
      const cx = intensity > 0 ? x(intensity) : right, cy = y(gflops), isLate = cx > 0.8 * right;
      const told = `${printable(region.path)}: ${brief(gflops)} GFLOP/s, ` +
        `${Math.round((100 * gflops) / attainable)}% of the ${printable(roof)} roof`;
      return [shape("circle", { class: "point", cx, cy, r: 5 }, shape("title", {}, told)),
        ...i < MAX_LABELLED_POINTS ? [label(printable(region.name).slice(0, 24), cx + (isLate ? -8 : 8),
          cy + 4, isLate ? "end" : "start", { class: "name" })] : []];
    }));
}

// The roofs depend on how many cores a region keeps busy, so each number has its own chart.
function drawRoofline() {
  const placed = report.regions.filter((region) => region.roofline)
    .sort((a, b) => b.metrics.time.total - a.metrics.time.total).slice(0, MAX_POINTS);
  for (const cores of [...new Set(placed.map(({ roofline }) => roofline.cores))].slice(0, MAX_CHARTS))
    byId("roofline").append(rooflineChart(cores, placed.filter(({ roofline }) => roofline.cores === cores)));
  byId("roofline").hidden = !placed.length;
}

// A gap in the values is a gap in the line.
function stepLine(kind, values, x, y) {
  const steps = values.map((value, i) =>
    (value > 0 ? `${values[i - 1] > 0 ? "L" : "M"}${x(i)} ${y(value)}H${x(i + 1)}` : ""));
  return shape("path", { class: kind, d: steps.join("") });
}

function describeBin({ mean, slowest, longest, entry }, ns) {
  const on = (peak) => `${formatTime(peak.time)} (${whoIs(peak)})`;
  return `After ${formatTime(ns)}: ` + (mean === null ? "no calls" : `mean ${formatTime(mean)}` +
    (slowest ? `; slowest ${on(slowest)}` : "") + (longest ? `; entry ${entry} took ${on(longest)}` : ""));
}

function timeChart(bins) {
  const width = Math.max(300, byId("focus").clientWidth);
  const [left, right, top, bottom] = [64, width - 28, 10, 170];
  const times = bins.flatMap(({ mean, slowest, longest }) => [mean, slowest?.time, longest?.time]);
  const x = (bin) => left + ((right - left) * bin) / bins.length;
  const y = logAxis(times.some((time) => time > 0) ? times.filter((time) => time > 0) : [1], bottom, top);
  const nsAt = (bin) => (report.run.time * bin) / bins.length;
  const parts = width > 640 ? 6 : 3;
  const ticks = Array.from({ length: parts + 1 }, (_, i) => (i * bins.length) / parts);

  return shape("svg", { class: "chart", viewBox: `0 0 ${width} 192`, role: "img" },
    ...y.ticks.flatMap((tick) => [line("grid", left, y(tick), right, y(tick)),
      label(formatTime(tick).replace(".00", ""), left - 6, y(tick) + 4, "end")]),
    ...ticks.flatMap((tick) => [line("grid", x(tick), top, x(tick), bottom),
      label(tick ? formatTime(nsAt(tick)) : "0", x(tick), bottom + 16, "middle")]),
    stepLine("slowest-line", bins.map(({ slowest }) => slowest?.time), x, y),
    stepLine("mean-line", bins.map(({ mean }) => mean), x, y),
    ...bins.flatMap(({ longest }, i) =>
      (longest ? [shape("circle", { class: "longest-dot", cx: x(i + 0.5), cy: y(longest.time), r: 2 })] : [])),
    ...bins.map((bin, i) => shape("rect", { class: "bin", x: x(i), y: top, width: x(1) - x(0), height: bottom - top },
      shape("title", {}, describeBin(bin, nsAt(i))))));
}

function threadRows(times) {
  const groups = report.rank_groups.length, present = times.filter((time) => time !== null);
  const all = { mean: present.reduce((sum, time) => sum + time, 0) / present.length };
  return Array.from({ length: times.length / groups }, (_, thread) => element("tr", {},
    element("th", { scope: "row" }, `Thread ${thread}`),
    element("td", {}, element("div", { className: "cells" },
      ...times.slice(thread * groups, (thread + 1) * groups)
        .map((time, group) => heatCell(all, time, group, { is_time: true }, `Thread ${thread} of `))))));
}

const axes = new Map((report.time_axis ?? []).map(({ region, bins }) => [region, bins]));

function drawFocus() {
  const index = Number(byId("region").value), { by_thread } = report.regions[index];
  byId("over-time").hidden = !axes.has(index);
  byId("time-axis").replaceChildren(...axes.has(index) ? [timeChart(axes.get(index))] : []);
  byId("by-thread").hidden = !by_thread;
  byId("threads").tBodies[0].replaceChildren(...threadRows(by_thread ?? []));
  byId("focus-pointed").textContent = "";
}

// It opens on the first finding's region, or else on the one whose own code takes longest.
function offerFocus() {
  const choices = [...report.regions.entries()].filter(([index, region]) => axes.has(index) || region.by_thread)
    .sort(([, a], [, b]) => b.metrics.self_time.max - a.metrics.self_time.max).slice(0, MAX_CHOICES);
  if (!choices.length) return;
  byId("focus").hidden = false;
  byId("region").append(...choices.map(([value, { path }]) => element("option", { value }, printable(path).slice(-80))));
  const firstNamed = report.findings[report.efficiency ? 1 : 0];
  byId("region").selectedIndex = Math.max(0, choices.findIndex(([, { path }]) => firstNamed?.startsWith(`${path}: `)));
  byId("region").onchange = window.onresize = drawFocus;
  byId("focus").onpointerover = ({ target }) => {
    if (target.matches(".bin, tbody .cells > *")) byId("focus-pointed").textContent = target.title ?? target.textContent;
  };
  drawFocus();
}

offerFocus();
drawRoofline();
