// The list of entities, with its search and its filters.

import { get } from "./api.js";
import { byId, h, render, tabs } from "./dom.js";
import { colorOf, count, counted, short } from "./format.js";
import { painter, poll, select, state } from "./state.js";
import { frameSelection } from "./view.js";

/** @import { Row } from "./api.js" */

const PAGE = 100;
const TABS = /** @type {const} */ (["Entities", "Singletons"]);

const filter = {
  /** @type {(typeof TABS)[number]} */
  tab: "Entities",
  search: "",
  /** @type {string[]} */
  components: [],
  offset: 0,
};

/** @type {{ total: number, entities: Row[] }} */
let found = { total: 0, entities: [] };

/** @param {Partial<typeof filter>} changes */
function change(changes) {
  Object.assign(filter, { offset: 0 }, changes);
  paint();
  reload();
}

/** @param {Row} row */
function listed({ entity, kind, label, prefab }) {
  return h(
    "button.entity",
    {
      key: entity,
      "aria-pressed": entity === state.selected,
      title: kind,
      onclick: () => select(entity),
      ondblclick: frameSelection,
    },
    h("i.dot", { "--color": colorOf(kind) }),
    h("span.name", {}, label ?? short(kind), label !== null && h("small", {}, short(kind))),
    prefab && h("span.badge", {}, "prefab"),
    h("span.id", {}, entity),
  );
}

function componentMenu() {
  const offered = state.components
    .filter((type) => type.count > 0 && !filter.components.includes(type.name))
    .sort((a, b) => short(a.name).localeCompare(short(b.name)));
  const onchange = (/** @type {{ target: HTMLSelectElement }} */ event) =>
    change({ components: [...filter.components, event.target.value] });
  return h(
    "select",
    { "aria-label": "Filter by component", value: "", onchange },
    h("option", { value: "" }, "With component…"),
    offered.map(({ name }) => h("option", { key: name, value: name, title: name }, short(name))),
  );
}

/** @param {string} name */
function chip(name) {
  const onclick = () => change({ components: filter.components.filter((other) => other !== name) });
  return h("button.chip", { key: name, "aria-pressed": true, title: "Remove this filter", onclick }, short(name), " ×");
}

function pager() {
  const { offset } = filter;
  if (found.total <= PAGE && offset === 0) return h("footer", {}, counted(found.total, "entity", "entities"));
  const turn = (/** @type {string} */ label, /** @type {string} */ sign, /** @type {number} */ to) =>
    h(
      "button.icon",
      { "aria-label": label, disabled: to < 0 || to >= found.total, onclick: () => change({ offset: to }) },
      sign,
    );
  return h(
    "footer",
    {},
    `${count(offset + 1)}–${count(offset + found.entities.length)} of ${count(found.total)}`,
    h("span.spacer"),
    turn("Previous page", "‹", offset - PAGE),
    turn("Next page", "›", offset + PAGE),
  );
}

const paint = painter(() => {
  const oninput = (/** @type {{ target: HTMLInputElement }} */ event) => change({ search: event.target.value });
  render(
    byId("entities"),
    tabs(TABS, filter.tab, (tab) => change({ tab })),
    h(
      "div.filters",
      {},
      h("input", { id: "search", type: "search", placeholder: "Name, id or component", oninput }),
      componentMenu(),
      filter.components.map(chip),
    ),
    h(
      "div.list",
      { key: filter.offset },
      found.entities.map(listed),
      found.total === 0 && h("p.empty", {}, "Nothing matches."),
    ),
    pager(),
  );
});

const reload = poll(500, async () => {
  found = await get("entities", {
    search: filter.search,
    with: filter.components.join(","),
    singletons: filter.tab === "Singletons",
    offset: filter.offset,
    limit: PAGE,
    tick: state.past,
  });
  if (found.entities.length === 0 && filter.offset > 0) change({});
  paint();
});
