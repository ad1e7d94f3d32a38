// Names, numbers and colours as the page shows them.

/** The blues come late, since the navmesh is one. */
const PALETTE = [
  "#5ccfb8",
  "#f5a35c",
  "#f2789f",
  "#b49cff",
  "#e5d063",
  "#8fd477",
  "#6ea8fe",
  "#f0746a",
  "#d59ae0",
  "#63cdf0",
];

export const GREY = "#6b7688";

/** Gives each name a colour when it is first asked for, and keeps it. */
export function palette() {
  /** @type {Map<string, string>} */
  const given = new Map();
  return (/** @type {string} */ name) => {
    const color = given.get(name) ?? PALETTE[given.size % PALETTE.length];
    given.set(name, color);
    return color;
  };
}

const kindColors = palette();

/** @param {string | null} kind */
export function colorOf(kind) {
  if (kind === "Tickstone.ProjectileState") return "#ffe9c2";
  return kind === null || kind === "Tickstone.PhysicsCollider" ? GREY : kindColors(kind);
}

/** A type's name without its namespace. @param {string | null} name */
export function short(name) {
  return name === null ? "Entity" : name.split(/[.+]|::/).at(-1) || name;
}

/** @param {number} value */
export function count(value) {
  return value.toLocaleString("en-US");
}

/** @param {number} value @param {string} one @param {string} many */
export function counted(value, one, many = `${one}s`) {
  return `${count(value)} ${value === 1 ? one : many}`;
}

/** A float, short enough to read while it changes. @param {number} value */
export function decimal(value) {
  const size = Math.abs(value);
  return String(Number(size < 0.001 ? value.toPrecision(2) : value.toFixed(size < 10 ? 3 : 2)));
}

/** @param {number} value */
export function bytes(value) {
  const power = Math.min(Math.max(Math.floor(Math.log10(value) / 3), 0), 3);
  const scaled = value / 1000 ** power;
  return `${scaled.toFixed(power === 0 || scaled >= 100 ? 0 : 1)} ${["B", "kB", "MB", "GB"][power]}`;
}

/** @param {number} value */
export function milliseconds(value) {
  return value < 0.1 ? `${(value * 1000).toFixed(0)} µs` : `${value.toFixed(value < 10 ? 2 : 1)} ms`;
}

/** @param {number} part @param {number} whole */
export function share(part, whole) {
  return `${whole > 0 ? Math.min(Math.max((100 * part) / whole, 0), 100).toFixed(1) : 0}%`;
}
