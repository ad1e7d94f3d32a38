// Describes elements, and updates the real ones in place so that focus and scrolling stay.
// Strings only ever become text nodes and attribute values, so nothing that a game says is read as markup.

/**
 * @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Properties
 * `onNAME` listens, `--NAME` sets a CSS variable, `key` tells rows apart, and the rest are attributes.
 * @typedef {{ tag: string, properties: Properties, children: (Described | string)[] }} Described
 * @typedef {Described | string | null | undefined | false | Children} Child
 * @typedef {Child[]} Children
 */

const SVG_TAGS = new Set(["svg", "path"]);

/** @type {WeakMap<Node, Described>} */
const described = new WeakMap();

/** @param {Child} child @returns {(Described | string)[]} */
function flatten(child) {
  if (Array.isArray(child)) return child.flatMap(flatten);
  return child ? [child] : [];
}

/**
 * @param {string} selector A tag and any classes, as `div.row.wide`.
 * @param {Properties} properties
 * @param {Children} children
 * @returns {Described}
 */
export function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const names = [...classes, properties.class].filter(Boolean).join(" ");
  return { tag, properties: { ...properties, class: names || null }, children: flatten(children) };
}

/** @param {HTMLElement} element @param {string} name @param {Properties[string]} value */
function assign(element, name, value) {
  if (name.startsWith("--")) element.style.setProperty(name, String(value ?? ""));
  else if (name.startsWith("on")) Reflect.set(element, name, value ?? null);
  else if (value === null || value === undefined || (value === false && !name.startsWith("aria-"))) {
    element.removeAttribute(name);
  } else element.setAttribute(name, String(value));
}

/** @param {HTMLElement} element @param {Described} next */
function update(element, next) {
  const before = described.get(element)?.properties ?? {};
  const { key: _, value, checked, ...rest } = next.properties;
  for (const name of Object.keys(before)) if (!(name in next.properties)) assign(element, name, null);
  for (const [name, given] of Object.entries(rest)) if (given !== before[name]) assign(element, name, given);
  described.set(element, next);
  render(element, next.children);
  const isTyping = element === document.activeElement && element.getAttribute("type") === "text";
  if (value !== undefined && !isTyping && Reflect.get(element, "value") !== String(value)) {
    Reflect.set(element, "value", value);
  }
  if (checked !== undefined) Reflect.set(element, "checked", checked);
}

/** @param {Node} node @param {Described | string} child */
function fits(node, child) {
  if (typeof child === "string") return node instanceof Text;
  const own = described.get(node);
  return own?.tag === child.tag && own.properties.key === child.properties.key;
}

/** @param {Described | string} child */
function create(child) {
  if (typeof child === "string") return new Text();
  return SVG_TAGS.has(child.tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", child.tag)
    : document.createElement(child.tag);
}

/** Makes these the children of `parent`. @param {Element} parent @param {Children} children */
export function render(parent, ...children) {
  const [wanted, spare] = [flatten(children), [...parent.childNodes]];
  const nodes = wanted.map((child) => {
    const found = spare.findIndex((node) => fits(node, child));
    return found < 0 ? create(child) : spare.splice(found, 1)[0];
  });
  for (const node of spare) node.remove();
  nodes.forEach((node, index) => {
    const child = wanted[index];
    if (parent.childNodes[index] !== node) parent.insertBefore(node, parent.childNodes[index] ?? null);
    if (typeof child !== "string") update(/** @type {HTMLElement} */ (node), child);
    else if (node.nodeValue !== child) node.nodeValue = child;
  });
}

/** One of the elements of index.html. @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/** A row of buttons of which one is chosen.
 * @template {string} Name
 * @param {readonly Name[]} names @param {Name} chosen @param {(name: Name) => void} choose */
export function tabs(names, chosen, choose) {
  const tab = (/** @type {Name} */ name) =>
    h("button", { role: "tab", "aria-selected": name === chosen, onclick: () => choose(name) }, name);
  return h("div.tabs", { role: "tablist" }, names.map(tab));
}
