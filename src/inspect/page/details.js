// The selected entity: its combat state, its brain, its timers and its components.

import { get, Refusal } from "./api.js";
import { byId, h, render } from "./dom.js";
import { box, link, rows } from "./fields.js";
import { colorOf, count, counted, decimal, share, short } from "./format.js";
import { edit, painter, poll, select, state } from "./state.js";
import { frameSelection, isFollowing, paintView, toggleFollowing } from "./view.js";

/**
 * @import { BrainLine, Component, Details } from "./api.js"
 * @import { Child, Children } from "./dom.js"
 */

const HELP = [
  ["Click", "Select"],
  ["Drag", "Orbit"],
  ["Right-drag", "Pan"],
  ["Scroll", "Zoom"],
  ["F", "Frame the selection, or everything"],
  ["Space", "Pause"],
  [", .", "Step back and forth"],
  ["/", "Search"],
];
const OPEN_AT_FIRST = new Set(["Tickstone.Position", "Tickstone.Velocity", "Tickstone.Owner", "Tickstone.Parent"]);

/** The sections that have been opened or closed. They stay so for the next entity. @type {Map<string, boolean>} */
const opened = new Map();
/** Why there is nothing new about the selection. */
let absence = "";

function canEdit() {
  return state.status?.editable === true && state.past === null && absence === "";
}

/** @param {number} ticks */
function seconds(ticks) {
  return `${(ticks / (state.status?.tick_rate ?? 1)).toFixed(1)} s`;
}

/** @param {{ key: string, title?: string, aside?: Child, isOpen?: boolean }} heading @param {() => Child} body */
function section({ key, title = key, aside = null, isOpen = true }, body) {
  const isShown = opened.get(key) ?? isOpen;
  const onclick = () => {
    opened.set(key, !isShown);
    paint();
  };
  const heading = h("h3", {}, h("button", { "aria-expanded": isShown, title: key, onclick }, title), aside);
  return h("section", { key, "aria-label": title }, heading, isShown && body());
}

/** A named bar. @param {string} key @param {Child} name @param {string} fill @param {Children} values */
function meter(key, name, fill, ...values) {
  return h("div.meter", { key, "--fill": fill }, h("span.name", {}, name), h("span.values", {}, values));
}

/** @template Item @param {string} key @param {Item[]} items @param {(item: Item, index: number) => Child} show */
function listing(key, items, show) {
  return items.length > 0 && section({ key }, () => items.map(show));
}

/** @param {Details} details */
function combat({ entity, attributes, effects, abilities, timers }) {
  return [
    listing("Attributes", attributes, ({ name, base, current, max }) => {
      const commit = canEdit() ? (/** @type {string} */ value) => edit({ entity, attribute: name, value }) : null;
      return meter(
        name,
        name,
        share(current, max ?? 0),
        box(name, base, commit),
        current !== base && h("b", { title: "With its lasting effects" }, `→ ${decimal(current)}`),
        max !== null && h("small", {}, `/ ${decimal(max)}`),
      );
    }),
    listing("Effects", effects, ({ effect, source, stacks, ticks_left, duration }, index) =>
      meter(
        `${index}`,
        [effect, stacks > 1 && h("b", {}, ` ×${stacks}`), source && [h("small", {}, "from "), link(source)]],
        share(ticks_left ?? duration, duration),
        ticks_left === null ? "lasting" : seconds(ticks_left),
      ),
    ),
    listing("Abilities", abilities, ({ ability, charges, ticks_until_ready, cooldown, running }) =>
      meter(
        ability,
        [ability, charges > 1 && h("b", {}, ` ×${charges}`), running && h("span.badge.warm", {}, "running")],
        ticks_until_ready > 0 ? share(cooldown - ticks_until_ready, cooldown) : "100%",
        ticks_until_ready > 0 ? seconds(ticks_until_ready) : "ready",
      ),
    ),
    listing("Timers", timers, ({ payload, ticks_left, interval, looping }, index) =>
      meter(
        `${index}`,
        [payload === null ? "Timer" : short(payload), looping && h("small", {}, `every ${seconds(interval)}`)],
        share(ticks_left, interval),
        seconds(ticks_left),
      ),
    ),
  ];
}

/** @param {BrainLine[]} lines */
function brain(lines) {
  const of = (/** @type {string[]} */ ...kinds) => lines.filter((line) => kinds.includes(line.kind));
  const node = (/** @type {BrainLine} */ { kind, depth, text }) =>
    h("div.node", { "--depth": depth, "aria-current": kind === "active", title: text }, text);
  const note = (/** @type {BrainLine} */ { kind, text, value }) =>
    h(`p.note.${kind}`, {}, value === null ? text : `Tick ${count(value)}: ${text}`);
  const score = (/** @type {BrainLine} */ { kind, text, value }, /** @type {number} */ index) =>
    h(`div.${kind}`, {}, meter(`${index}`, text, share(value ?? 0, 1), value === null ? "–" : value.toFixed(2)));
  const key = (/** @type {BrainLine} */ { text }) => {
    const [name, ...value] = text.split(" = ");
    return h("div.field", {}, h("span.name", {}, name), h("span.value", {}, value.join(" = ")));
  };
  return [
    section({ key: "Behaviour tree" }, () => [of("active", "inactive").map(node), of("abort", "problem").map(note)]),
    listing("Utility scores", of("option", "consideration"), score),
    listing("Blackboard", of("key"), key),
  ];
}

/** @param {string} entity @param {Component} component */
function componentSection(entity, { name, storage, buffer, hosted, enabled, fields, value, cut }) {
  const onchange = () => edit({ entity, component: name, enabled: !enabled });
  const aside = [
    hosted && h("span.badge", { title: "The host keeps it. These are its networked fields, as last sent." }, "class"),
    buffer && Array.isArray(value) && h("small", {}, `${cut ? "over " : ""}${counted(value.length, "item")}`),
    storage !== "table" && h("span.badge", {}, storage),
    storage === "toggle" &&
      h("input", { type: "checkbox", "aria-label": "Enabled", checked: enabled, disabled: !canEdit(), onchange }),
  ];
  const isOpen = !cut && (!name.startsWith("Tickstone.") || OPEN_AT_FIRST.has(name));
  return section({ key: name, title: short(name), aside, isOpen }, () => {
    if (hosted && fields.length === 0) return h("p.note", {}, "A class shows only networked fields, and it has none.");
    if (value === null) return h("p.note", {}, "The history does not have the values of a class.");
    /** @type {import("./fields.js").Setter} */
    const set = canEdit() && !hosted ? (path, given) => edit({ entity, component: name, path, value: given }) : null;
    const kind = { type: "struct", fields };
    return [
      rows(buffer ? { type: "list", element: kind } : kind, value, [], set),
      cut && h("p.note", {}, "It has more items than are shown."),
    ];
  });
}

/** @param {Details} details */
function describe(details) {
  const { entity, kind, label, position, network, children, tags, components } = details;
  const isTag = (/** @type {Component} */ it) => it.fields.length === 0 && it.storage !== "toggle" && !it.hosted;
  const isBuiltIn = (/** @type {Component} */ it) => Number(it.name.startsWith("Tickstone."));
  const valued = components.filter((it) => !isTag(it)).sort((a, b) => isBuiltIn(a) - isBuiltIn(b));
  const seen = network?.seen_by ?? [];
  return [
    h(
      "header",
      {},
      h("i.dot", { "--color": colorOf(kind) }),
      h("h2", {}, label ?? short(kind), h("span.id", {}, entity)),
      position && h("button.plain", { onclick: frameSelection, title: "Frame it (F)" }, "Frame"),
      position && h("button.plain", { "aria-pressed": isFollowing(), onclick: toggleFollowing }, "Follow"),
      h("button.icon", { "aria-label": "Deselect", onclick: () => select(null) }, "×"),
    ),
    h(
      "div.list",
      { key: entity, class: absence && "gone" },
      absence && h("p.note.problem", {}, absence),
      h(
        "div.tags",
        {},
        components.filter(isTag).map(({ name }) => h("span.badge", { title: name }, short(name))),
        tags.map((tag) => h("span.badge.warm", {}, tag)),
        network &&
          h(
            "small",
            { title: seen.join(", ") },
            `Network id ${network.id}`,
            seen.length > 0 && `, seen by ${counted(seen.length, "client")}`,
          ),
      ),
      combat(details),
      details.brain && brain(details.brain),
      children.length > 0 && section({ key: "Children" }, () => h("div.tags", {}, children.map(link))),
      valued.map((component) => componentSection(entity, component)),
    ),
  ];
}

const paint = painter(() => {
  const help = h(
    "div.help",
    {},
    h("p", {}, (state.selected && absence) || "Select an entity in the view or the list."),
    h(
      "dl",
      {},
      HELP.map(([keys, action]) => [h("dt", {}, h("kbd", {}, keys)), h("dd", {}, action)]),
    ),
  );
  render(byId("details"), state.details ? describe(state.details) : help);
});

poll(100, async () => {
  const entity = state.selected;
  if (entity === null) return;
  const details = await get("entity", { entity, tick: state.past }).catch((error) => {
    if (error instanceof Refusal && error.status !== 503) return null;
    throw error;
  });
  if (entity !== state.selected) return;
  absence = details ? "" : `${entity} does not exist at this tick.`;
  const hadPath = state.details?.path.length;
  state.details = details ?? state.details;
  if (hadPath || details?.path.length) paintView();
  paint();
});
