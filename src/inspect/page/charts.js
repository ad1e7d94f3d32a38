// Time for each system, memory for each component, and bytes for each client, type and field.

import { get } from "./api.js";
import { byId, h, render, tabs } from "./dom.js";
import { bytes, count, GREY, milliseconds, palette, share, short } from "./format.js";
import { painter, poll, state } from "./state.js";

/**
 * @import { Stats } from "./api.js"
 * @import { Child } from "./dom.js"
 * @typedef {{ key: string, name: string, note?: string, value: number }} Item
 */

const INTERVAL = 250;
/** Half a minute. */
const SAMPLES = 120;
/** A figure is the mean of this many samples, and the order is by the mean of four times as many. */
const SMOOTHING = 4;
const COLORED = 7;
const MOST_ROWS = 60;
const MOST_TICK_TIMES = 4000;
const BREAKDOWNS = /** @type {const} */ (["Clients", "Types", "Fields"]);

/** @param {number[]} values */
const sum = (values) => values.reduce((total, value) => total + value, 0);

/** A stacked chart over a ranking. */
class Chart {
  /** @type {Map<string, Item>[]} */
  samples = [];
  /** The counts of the last sample. @type {Map<string, number>} */
  counts = new Map();
  colorOf = palette();

  /** @param {(value: number) => string} format @param {number} smoothing */
  constructor(format, smoothing = SMOOTHING) {
    this.format = format;
    this.smoothing = smoothing;
  }

  /** @param {Item[]} items */
  add(items) {
    this.samples = [...this.samples.slice(1 - SAMPLES), new Map(items.map((item) => [item.key, item]))];
  }

  /** Adds by how much counts have grown for each unit of `span`, unless none has passed.
   * @param {Item[]} items @param {number} span */
  addGrowth(items, span) {
    const growth = (/** @type {Item} */ { key, value }) => Math.max(value - (this.counts.get(key) ?? value), 0);
    if (span > 0) this.add(items.map((item) => ({ ...item, value: growth(item) / span })));
    this.counts = new Map(items.map(({ key, value }) => [key, value]));
  }

  /** @param {string} key @param {number} length */
  mean(key, length) {
    const recent = this.samples.slice(-length);
    return sum(recent.map((sample) => sample.get(key)?.value ?? 0)) / recent.length;
  }

  ranking() {
    return [...(this.samples.at(-1)?.values() ?? [])]
      .map((item) => ({
        ...item,
        value: this.mean(item.key, this.smoothing),
        rank: this.mean(item.key, 4 * this.smoothing),
      }))
      .filter((item) => item.rank > 0)
      .sort((a, b) => b.rank - a.rank);
  }

  total() {
    return sum(this.ranking().map((item) => item.value));
  }

  /** The highest band is all that has no colour. @param {string[]} keys */
  plot(keys) {
    const totals = this.samples.map((sample) => sum([...sample.values()].map((item) => item.value)));
    const top = Math.max(...totals, Number.MIN_VALUE);
    const band = (/** @type {number[]} */ heights, /** @type {string} */ color) => {
      const points = heights.map((height, index) => `${index} ${(100 - (88 * height) / top).toFixed(1)}`);
      return h("path", { d: `M0 100L${points.join("L")}V100z`, "--color": color });
    };
    const upTo = (/** @type {number} */ last) =>
      this.samples.map((sample) => sum(keys.slice(0, last + 1).map((key) => sample.get(key)?.value ?? 0)));
    const bands = keys.map((key, index) => band(upTo(index), this.colorOf(key))).reverse();
    const viewBox = `0 0 ${Math.max(totals.length - 1, 1)} 100`;
    return h(
      "div.plot",
      {},
      h("svg", { viewBox, preserveAspectRatio: "none" }, band(totals, GREY), bands),
      h("small", {}, `peak ${this.format(top)}`),
    );
  }

  /** @param {string} emptiness What to say when there is nothing to show. */
  show(emptiness) {
    const ranking = this.ranking().slice(0, MOST_ROWS);
    if (ranking.length === 0) return h("p.empty", {}, emptiness);
    const most = Math.max(...ranking.map((item) => item.value));
    const row = (/** @type {Item} */ { key, name, note, value }, /** @type {number} */ index) =>
      h(
        "div.meter",
        { key, title: key, "--fill": share(value, most), "--color": index < COLORED ? this.colorOf(key) : GREY },
        h("span.name", {}, h("i.dot"), name, note && h("small", {}, note)),
        h("span.values", {}, this.format(value)),
      );
    return [this.plot(ranking.slice(0, COLORED).map((item) => item.key)), h("div.list", {}, ranking.map(row))];
  }
}

const rate = (/** @type {number} */ value) => `${bytes(value)}/s`;
const time = new Chart(milliseconds);
const ownTime = new Chart(milliseconds);
const memory = new Chart(bytes, 1);
const traffic = { Clients: new Chart(rate), Types: new Chart(rate), Fields: new Chart(rate) };

/** @type {(typeof BREAKDOWNS)[number]} */
let breakdown = "Clients";
/** @type {Stats | null} */
let last = null;

/** @param {NonNullable<Stats["network"]>} network @param {number} seconds */
function addTraffic({ clients, fields }, seconds) {
  const isClient = state.status?.role === "client";
  const ofClients = clients.map(({ client, bytes_sent, bytes_received, rtt_ms, loss }) => ({
    key: `Client ${client}`,
    name: `Client ${client}`,
    note: `${rtt_ms.toFixed(0)} ms · ${(100 * loss).toFixed(0)}% lost`,
    value: isClient ? bytes_received : bytes_sent,
  }));
  const ofTypes = [...new Set(fields.map((row) => row.replicator))].map((key) => ({
    key,
    name: short(key),
    value: sum(fields.filter((row) => row.replicator === key).map((row) => row.bytes)),
  }));
  const ofFields = fields.map(({ replicator, component, field, bytes: value }) => ({
    key: `${replicator} ${component} ${field}`,
    name: field ? `${short(component)}.${field}` : component === replicator ? "Ids and presence" : short(component),
    note: short(replicator),
    value,
  }));
  traffic.Clients.addGrowth(ofClients, seconds);
  traffic.Types.addGrowth(ofTypes, seconds);
  traffic.Fields.addGrowth(ofFields, seconds);
}

/** @param {string} title @param {string} figure @param {Child} aside @param {Child} body */
function panel(title, figure, aside, body) {
  const header = h("header", {}, h("h2", {}, title), h("b", {}, figure), h("span.spacer"), aside);
  return h("section", { "aria-label": title }, header, body);
}

const paint = painter(() => {
  const [used, budget] = [time.total(), 1000 / (state.status?.tick_rate ?? 1)];
  const dropped = last?.dropped_ticks ? `, ${count(last.dropped_ticks)} dropped` : "";
  const choose = (/** @type {typeof breakdown} */ name) => {
    breakdown = name;
    paint();
  };
  const load = h(
    "small",
    { title: `The inspector takes ${milliseconds(ownTime.total())} more while this page is open.` },
    `${((100 * used) / budget).toFixed(0)}% of ${milliseconds(budget)}${dropped}`,
  );
  render(
    byId("charts"),
    panel("Tick", milliseconds(used), load, time.show("No tick has run yet.")),
    panel("Memory", bytes(last?.memory_bytes ?? 0), h("small", {}, "by component"), memory.show("Nothing is stored.")),
    panel(
      "Network",
      rate(traffic.Clients.total()),
      tabs(BREAKDOWNS, breakdown, choose),
      traffic[breakdown].show(last?.network ? "Nothing is being sent." : "This world is not networked."),
    ),
  );
});

poll(INTERVAL, async () => {
  const stats = await get("stats");
  const times = stats.times.map(({ name, kind, ms }) => ({
    key: `${name} (${kind})`,
    name: short(name),
    note: kind === "fixed" ? "" : kind,
    value: ms,
  }));
  const ticks = stats.ticks - (last ?? stats).ticks;
  for (const chart of [time, ownTime]) {
    chart.addGrowth(
      times.filter(({ key }) => (key === "inspect (library)") === (chart === ownTime)),
      ticks,
    );
  }
  if (stats.network) addTraffic(stats.network, ticks > 0 ? stats.seconds - (last ?? stats).seconds : 0);
  if (state.past === null) state.tickTimes = new Map([...state.tickTimes, ...stats.recent].slice(-MOST_TICK_TIMES));
  last = stats;
  paint();
});

poll(1000, async () => {
  state.components = (await get("components")).components;
  const held = state.components.filter((type) => type.count > 0);
  const items = held.map((type) => ({
    key: type.name,
    name: short(type.name),
    note: count(type.count),
    value: type.bytes,
  }));
  const rest = Math.max((last?.memory_bytes ?? 0) - sum(held.map((type) => type.bytes)), 0);
  if (last) memory.add([...items, { key: "Entities, indexes and spare room", name: "All else", value: rest }]);
});
