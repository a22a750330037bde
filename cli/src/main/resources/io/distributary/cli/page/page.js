"use strict";

// Names and messages enter the page only as text nodes, through append().

const REFRESH_MS = 1000;
const SHORTEST_SPAN_MS = 30000;
const MOST_LINES = 100;
const RANKS = { failing: 0, behind: 1, ok: 2 };
const COLOURS = ["#2a78d6", "#e8793a", "#1a9f7a", "#9a5fd6", "#d8569a", "#b39500", "#2aa9c9", "#7d8898"];
const SUMMARIES = { ok: "All up to date", behind: "Not all up to date", failing: "Needs attention" };

const byId = (id) => document.getElementById(id);

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, value));
  made.append(...children);
  return made;
}

const count = (n) => (n === null ? "–" : n.toLocaleString("en"));
const compact = (n) => n.toLocaleString("en", { notation: "compact", maximumFractionDigits: 1 });
const clock = (ms) => new Date(ms).toLocaleTimeString("en-GB");

function duration(ms) {
  if (ms === null) return "–";
  const [unit, size] = [["h", 3.6e6], ["min", 6e4], ["s", 1e3]].find(([, size]) => ms >= size) ?? ["ms", 1];
  return `${+(ms / size).toFixed(1)} ${unit}`;
}

// A connector keeps its colour while others come and go.
const colours = new Map();
function colour(connector) {
  if (!colours.has(connector)) colours.set(connector, COLOURS[colours.size % COLOURS.length]);
  return colours.get(connector);
}

function swatch(connector) {
  const dot = element("span", "swatch");
  dot.style.background = colour(connector);
  return dot;
}

function progress(share) {
  if (share === null) return [];
  return [Object.assign(element("progress", ""), { value: share }), `${Math.floor(share * 100)}%`];
}

function rows(line, subject, figure) {
  const store = line.store ? [" ", element("span", "quiet", line.store)] : [];
  const row = element("tr", "",
    element("td", "", swatch(line.connector), line.connector, ...store),
    element("td", "", subject ?? "–"),
    element("td", "", element("span", `badge ${line.health}`, line.phase)),
    element("td", "", ...progress(line.progress)),
    ...[line.idle ? "idle" : duration(line.delayMs), figure, count(line.records)].map((text) => element("td", "figure", text)));
  const withheld = (line.withheldRows ?? []).slice(0, 10).map(({ key, reason }) => `Key ${key}: ${reason}`);
  const notes = [line.note, ...withheld].filter(Boolean).map((text) =>
    element("tr", "note", Object.assign(element("td", line.health, text), { colSpan: row.children.length })));
  return [row, ...notes];
}

// The worst lines that pass the filter, and a word on the rest.
function listed(lines, rowsOf) {
  const wanted = byId("filter").value.trim().toLowerCase();
  const found = lines.filter((line) => `${line.connector} ${line.topic ?? ""}`.toLowerCase().includes(wanted));
  found.sort((one, other) => RANKS[one.health] - RANKS[other.health]);
  const more = Object.assign(element("td", "quiet", `${count(found.length - MOST_LINES)} more; filter to see them`), { colSpan: 7 });
  return [...found.slice(0, MOST_LINES).flatMap(rowsOf), ...(found.length > MOST_LINES ? [element("tr", "", more)] : [])];
}

function copyRow(line) {
  const [health, text] = line.consistent ? ["ok", "consistent"] : ["", "not consistent"];
  return element("tr", "",
    element("td", "", swatch(line.connector), line.connector),
    element("td", "", element("span", `badge ${health}`, text)),
    element("td", "", line.consistent ? `As of ${clock(line.asOfMs)} at the source` : line.reason));
}

function fill(id, content) {
  byId(id).replaceChildren(...content);
  byId(id).closest("section").hidden = content.length === 0;
}

// The least round number at or above the value, whose half is round too.
function ceiling(value) {
  const magnitude = 10 ** Math.floor(Math.log10(value));
  return [1, 2, 4, 6, 8, 10].map((n) => n * magnitude).find((n) => n >= value);
}

function plot(id, history, connectors, field, format) {
  const { width, height } = byId(id).getBoundingClientRect();
  const [left, right, top, bottom] = [58, width - 4, 10, height - 22];
  const end = history.at(-1).timeMs;
  const start = Math.min(history[0].timeMs, end - SHORTEST_SPAN_MS);
  const valueOf = (sample, connector) => sample.connectors[connector]?.[field] ?? null;
  const peaks = history.map((sample) => Math.max(...connectors.map((name) => valueOf(sample, name))));
  const highest = ceiling(Math.max(10, ...peaks));
  const x = (ms) => left + ((right - left) * (ms - start)) / (end - start);
  const y = (value) => bottom - ((bottom - top) * value) / highest;

  const grid = [0, highest / 2, highest].flatMap((value) => [
    shape("line", { x1: left, x2: right, y1: y(value), y2: y(value) }),
    shape("text", { x: left - 8, y: y(value) + 4, "text-anchor": "end" }, format(value)),
  ]);
  const times = [[start, "start"], [(start + end) / 2, "middle"], [end, "end"]].map(([ms, anchor]) =>
    shape("text", { x: x(ms), y: height - 4, "text-anchor": anchor }, clock(ms)));
  const lines = connectors.map((name) => {
    // What is unknown leaves a gap.
    const steps = history.map((sample, at) => {
      const value = valueOf(sample, name);
      const joined = at > 0 && valueOf(history[at - 1], name) !== null;
      return value === null ? "" : `${joined ? "L" : "M"}${x(sample.timeMs).toFixed(1)} ${y(value).toFixed(1)}`;
    });
    return shape("path", { d: steps.join(""), stroke: colour(name) }, shape("title", {}, name));
  });
  byId(id).replaceChildren(...grid, ...times, ...lines);
}

function headline(health, text) {
  Object.assign(byId("summary"), { className: `badge ${health}`, textContent: text });
  document.title = `Distributary: ${text}`;
}

function render({ report, history }) {
  const connectors = [...new Set([...report.datasets, ...report.replicas].map((line) => line.connector))];
  byId("updated").textContent = `As of ${clock(report.timeMs)}`;
  byId("problems").replaceChildren(...report.problems.map((text) => element("li", "failing", text)));
  byId("legend").replaceChildren(...connectors.map((name) => element("span", "", swatch(name), name)));
  fill("datasets", listed(report.datasets, (line) => rows(line, line.dataset, duration(line.snapshotAgeMs))));
  fill("replicas", listed(report.replicas, (line) => rows(line, line.topic, count(line.lag))));
  fill("copies", report.copies.map(copyRow));
  plot("delay", history, connectors, "delayMs", duration);
  plot("throughput", history, connectors, "perSecond", compact);
}

let shown = null;

async function refresh() {
  const data = await fetch("data").then((reply) => reply.json()).catch(() => null);
  setTimeout(refresh, REFRESH_MS);
  document.body.classList.toggle("stale", data === null);
  if (data === null) {
    headline("failing", "The status command has stopped");
  } else if (data.report) {
    headline(data.report.health, SUMMARIES[data.report.health]);
    if (data.report.timeMs !== shown?.report.timeMs) render((shown = data));
  }
}

addEventListener("resize", () => shown && render(shown));
byId("filter").addEventListener("input", () => shown && render(shown));
refresh();
