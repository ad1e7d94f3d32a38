// A component's values, as text or as boxes to type in.

import { h } from "./dom.js";
import { counted, decimal } from "./format.js";
import { select } from "./state.js";

/**
 * @import { Field, Json, JsonObject, Kind } from "./api.js"
 * @import { Child } from "./dom.js"
 * @typedef {(string | number)[]} Path
 * @typedef {((path: Path, value: Json) => void) | null} Setter Null if nothing may be changed.
 */

const VECTORS = new Set(["vec2", "vec3", "vec4", "quat"]);
/** A longer list starts folded. */
const SHORT_LIST = 4;

/** @param {string | null} entity */
export function link(entity) {
  return entity && h("button.link", { onclick: () => select(entity) }, entity);
}

/** A value that is sent when it has been changed and Enter is pressed or the box is left. Escape gives up.
 * @param {string} label @param {Json} value @param {((text: string) => void) | null} commit */
export function box(label, value, commit) {
  const text = typeof value === "number" && !Number.isInteger(value) ? decimal(value) : String(value ?? "");
  if (!commit) return h("span.value", { title: String(value) }, value === null ? "none" : text);
  const onkeydown = (/** @type {KeyboardEvent & { target: HTMLInputElement }} */ event) => {
    if (event.key === "Escape") delete event.target.dataset.changed;
    if (event.key === "Escape" || event.key === "Enter") event.target.blur();
  };
  const oninput = (/** @type {{ target: HTMLInputElement }} */ { target }) => {
    target.dataset.changed = "yes";
  };
  const onblur = (/** @type {{ target: HTMLInputElement }} */ { target }) => {
    if (target.dataset.changed) commit(target.value);
    delete target.dataset.changed;
  };
  const onfocus = (/** @type {{ target: HTMLInputElement }} */ { target }) => target.select();
  const listeners = { onkeydown, oninput, onblur, onfocus };
  return h("input.value", { type: "text", "aria-label": label, spellcheck: "false", value: text, ...listeners });
}

/** @param {Kind} kind @param {Json} value @param {Path} path @param {Setter} set @returns {Child} */
function leaf({ type }, value, path, set) {
  const label = path.join(".");
  if (type === "bool") {
    const onchange = () => set?.(path, !value);
    return h("input", { type: "checkbox", "aria-label": label, checked: value === true, disabled: !set, onchange });
  }
  if (VECTORS.has(type) && Array.isArray(value)) {
    return value.map((part, index) => leaf({ type: "f32" }, part, [...path, index], set));
  }
  const isReference = type === "entity" || type === "asset";
  const editor = box(label, value, set && ((text) => set(path, isReference && text === "" ? null : text)));
  if (type !== "entity" || typeof value !== "string") return editor;
  return set ? [editor, h("button.link", { title: "Select it", onclick: () => select(value) }, "→")] : link(value);
}

/** @param {Field} field @param {Json} value @param {Path} path @param {Setter} set @returns {Child} */
function row(field, value, path, set) {
  const name = h(
    "span.name",
    { title: `${field.name}: ${field.type}`, class: field.networked && "networked" },
    field.name,
  );
  if (!field.fields && !field.element) {
    return h("div.field", { key: field.name }, name, h("span.values", {}, leaf(field, value, path, set)));
  }
  const length = Array.isArray(value) ? value.length : null;
  return h(
    "details.nest",
    { key: field.name, open: (length ?? 0) <= SHORT_LIST },
    h("summary", {}, name, length !== null && h("small", {}, counted(length, "item"))),
    rows(field, value, path, set),
  );
}

/** The fields of a struct, or the items of a list.
 * @param {Kind} kind @param {Json} value @param {Path} path @param {Setter} set @returns {Child} */
export function rows({ fields = [], element }, value, path, set) {
  if (element && Array.isArray(value)) {
    return value.map((item, index) =>
      row({ ...element, name: `${index}`, networked: false }, item, [...path, index], set),
    );
  }
  const values = /** @type {JsonObject} */ (value);
  const held = fields.filter((field) => Object.hasOwn(values, field.name));
  return held.map((field) => row(field, values[field.name] ?? null, [...path, field.name], set));
}
