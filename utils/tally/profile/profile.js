"use strict";
(() => {
  const NARROWEST_PIXELS = 1;
  const LABELLED_PIXELS = 24;
  const byId = (id) => document.getElementById(id);
  const { summary, nodes, functions } = JSON.parse(byId("data").textContent);
  const root = buildTree();
  const nodeOf = new WeakMap();
  let zoomed = root;

  // The nodes come as [depth, function, weight], each before its callees.
  function buildTree() {
    const top = { name: "all", image: "", weight: summary.weight, depth: 0, callees: [] };
    const path = [top];
    for (const [depth, number, weight] of nodes) {
      const caller = path[depth];
      path[depth + 1] = { ...functions[number], weight, depth: depth + 1, caller, callees: [] };
      caller.callees.push(path[depth + 1]);
    }
    return top;
  }

  const percent = (weight) => `${((100 * weight) / (root.weight || 1)).toFixed(2)}%`;
  const amount = (weight) =>
    summary.unit === "ns" ? `${(weight / 1e6).toFixed(3)} ms` : `${weight.toLocaleString("en")} events`;
  const describe = (node) =>
    `${percent(node.weight)}, ${amount(node.weight)}: ${node.name}${node.image && ` in ${node.image}`}`;

  function hueOf(name) {
    let hash = 0;
    for (const character of name) hash = (hash * 31 + character.codePointAt(0)) % 9973;
    return 8 + (hash % 44);
  }

  function matches(node) {
    const wanted = byId("search").value.toLowerCase();
    return wanted !== "" && node.image !== "" && node.name.toLowerCase().includes(wanted);
  }

  // A match inside another is not counted again.
  function matchedWeight() {
    let weight = 0;
    for (const pending = [root]; pending.length; ) {
      const node = pending.pop();
      if (matches(node)) weight += node.weight;
      else for (const callee of node.callees) pending.push(callee);
    }
    return weight;
  }

  function frameFor(node, left, share, pixels) {
    const frame = document.createElement("button");
    frame.className = "frame";
    frame.classList.toggle("thread", node.image === "");
    frame.classList.toggle("kernel", node.image === "[kernel]");
    frame.classList.toggle("match", matches(node));
    frame.classList.toggle("below", node.depth < zoomed.depth);
    frame.style.left = `${100 * left}%`;
    frame.style.width = `${100 * share}%`;
    frame.style.bottom = `calc(${node.depth} * var(--row))`;
    frame.style.setProperty("--hue", hueOf(node.name));
    frame.title = describe(node);
    if (share * pixels >= LABELLED_PIXELS) frame.textContent = node.name;
    nodeOf.set(frame, node);
    return frame;
  }

  function draw() {
    const graph = byId("graph");
    const pixels = graph.clientWidth;
    const frames = document.createDocumentFragment();
    const shareOf = (node) => (node === zoomed ? 1 : node.weight / (zoomed.weight || 1));
    let deepest = 0;
    for (let node = zoomed.caller; node; node = node.caller) frames.prepend(frameFor(node, 0, 1, pixels));
    const pending = [[zoomed, 0]];
    for (let [node, left] of pending) {
      frames.append(frameFor(node, left, shareOf(node), pixels));
      deepest = node.depth;
      node.callees.sort((a, b) => (a.name > b.name) - (a.name < b.name));
      for (const callee of node.callees) {
        if (shareOf(callee) * pixels >= NARROWEST_PIXELS) pending.push([callee, left]);
        left += shareOf(callee);
      }
    }
    graph.style.height = `calc(${deepest + 1} * var(--row))`;
    graph.replaceChildren(frames);
    byId("reset").disabled = zoomed === root;
    byId("matched").textContent = byId("search").value && `Matched: ${percent(matchedWeight())}`;
  }

  function zoomTo(node) {
    zoomed = node;
    draw();
  }

  function point({ target }) {
    if (nodeOf.has(target)) byId("pointed").textContent = target.title;
  }

  byId("summary").textContent = `${summary.file}: ${summary.description}`;
  for (const note of summary.notes) {
    byId("notes").appendChild(document.createElement("li")).textContent = note;
  }
  byId("graph").addEventListener("click", ({ target }) => nodeOf.has(target) && zoomTo(nodeOf.get(target)));
  byId("graph").addEventListener("mouseover", point);
  byId("graph").addEventListener("focusin", point);
  byId("reset").addEventListener("click", () => zoomTo(root));
  byId("search").addEventListener("input", draw);
  addEventListener("resize", draw);
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") zoomTo(root);
    if (event.key === "/" && event.target !== byId("search")) {
      event.preventDefault();
      byId("search").focus();
    }
  });
  byId("search").value = new URLSearchParams(location.hash.slice(1)).get("search") ?? "";
  draw();
})();
