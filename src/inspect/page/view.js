// The 3D view: its layers, its legend, and what the mouse does in it.

import { get, unpack } from "./api.js";
import { Camera } from "./camera.js";
import { byId, h, render } from "./dom.js";
import { colorOf, count, short } from "./format.js";
import { packLines, Renderer } from "./renderer.js";
import { painter, poll, refresh, remember, saved, select, state } from "./state.js";

/** @typedef {{ kind: string | null, ids: Uint32Array, positions: Float32Array }} Group An id is an index and a generation. */

/** Each layer's colour on its button. @type {Record<string, string>} */
const LAYERS = {
  entities: "#d7dee9",
  level: "#9aa5b1",
  navmesh: "#00c0ff",
  paths: "#ffe040",
  agents: "#40ff80",
  colliders: "#4fa3ff",
  contacts: "#ff4a4a",
  projectiles: "#ff9a4a",
  interest: "#b49cff",
};
const LEVEL_PARTS = /** @type {const} */ (["level", "navmesh"]);
/** How near a click must be, and how far a press may slip and still be a click, in pixels. */
const [PICK_REACH, CLICK_SLIP] = [14, 4];
/** A kind with no more entities than this, such as the players, stands out. */
const FEW = 64;
/** Beyond this many, entities behind walls are not drawn again faintly. */
const MANY = 20_000;
/** A large scene is asked for less often, so that no more than this many bytes come in a millisecond. */
const PACE = 15_000;

const canvas = /** @type {HTMLCanvasElement} */ (byId("canvas"));
const gl = canvas.getContext("webgl2");
const camera = new Camera();
const layers = new Set((saved.get("layers") ?? "entities,level,navmesh,projectiles,interest").split(","));
/** The level's own colliders would only put a dot in each wall. @type {Set<string | null>} */
const hiddenKinds = new Set(["Tickstone.PhysicsCollider"]);

let renderer = gl && new Renderer(gl);
let isFramed = camera.read(saved.get("camera"));
let following = false;
let hasLevel = false;
/** @type {Group[]} */
let groups = [];
/** @type {string[]} */
let lineLayers = [];
/** @type {Record<string, { version: string, corners: Float32Array } | undefined>} */
let level = {};

const shownGroups = () => groups.filter((group) => !hiddenKinds.has(group.kind));

/** @param {string} color As `#rrggbb`. @param {number} alpha */
const rgba = (color, alpha) => [...[1, 3, 5].map((at) => Number.parseInt(color.slice(at, at + 2), 16) / 255), alpha];

/** Where the selected entity is drawn. @returns {import("./api.js").Point | null} */
function selectedPosition() {
  if (state.selected === null) return null;
  const [index, generation] = state.selected.split("v").map(Number);
  for (const { ids, positions } of groups) {
    for (let row = 0; row < ids.length / 2; row++) {
      if (ids[2 * row] !== index || ids[2 * row + 1] !== generation) continue;
      const [x, y, z] = positions.subarray(3 * row);
      return Number.isFinite(x + y + z) ? [x, y, z] : null;
    }
  }
  return null;
}

/** The entity that is drawn nearest to a pixel. @param {number} x @param {number} y */
function pick(x, y) {
  const project = camera.projector(canvas.clientWidth, canvas.clientHeight);
  let [best, least] = [/** @type {string | null} */ (null), PICK_REACH];
  for (const { ids, positions } of shownGroups()) {
    for (let row = 0; row < ids.length / 2; row++) {
      const [left, top, depth] = project(positions, 3 * row);
      const gap = Math.hypot(left - x, top - y);
      if (depth > 0 && gap < least) [best, least] = [`${ids[2 * row]}v${ids[2 * row + 1]}`, gap];
    }
  }
  return best;
}

function cameraMoved() {
  isFramed = true;
  remember("camera", camera.toString());
  paintView();
}

function frameAll() {
  const aspect = canvas.clientWidth / Math.max(canvas.clientHeight, 1);
  const [mesh, walls] = [level.navmesh, level.level].map((part) => (part ? [part.corners] : []));
  return [mesh, shownGroups().map((group) => group.positions), walls].some((lists) => camera.frame(lists, aspect));
}

export function frameSelection() {
  const position = selectedPosition();
  if (position) [camera.target, camera.distance] = [position, Math.min(camera.distance, 30)];
  else frameAll();
  cameraMoved();
}

export const isFollowing = () => following;

export function toggleFollowing() {
  following = !following;
  refresh();
}

/** Lines on the ground, which fade with their distance from where the camera looks. */
function grid() {
  const step = 10 ** Math.round(Math.log10(camera.distance / 12));
  const reach = Math.min(Math.ceil((1.2 * camera.distance) / step), 24);
  const [x, , z] = camera.target.map((value) => Math.round(value / step) * step);
  const lines = [];
  for (let across = -reach; across <= reach; across++) {
    for (let along = -reach; along < reach; along++) {
      const [side, from, to] = [across * step, along * step, (along + 1) * step];
      lines.push([x + side, 0, z + from, x + side, 0, z + to], [x + from, 0, z + side, x + to, 0, z + side]);
    }
  }
  const fade = (/** @type {number[]} */ line) => Math.max(1 - Math.hypot(line[0] - x, line[2] - z) / (reach * step), 0);
  return packLines(lines, (line) => 0x8fa3c000 + Math.round(44 * fade(line)));
}

/** @param {Renderer} pen */
function drawEntities(pen) {
  const shown = shownGroups().sort((a, b) => b.ids.length - a.ids.length);
  const total = shown.reduce((sum, group) => sum + group.ids.length / 2, 0);
  for (const through of total > MANY ? [false] : [true, false]) {
    for (const { kind, ids } of shown) {
      const isFew = ids.length / 2 <= FEW;
      const [radius, least] = isFew ? [0.55, 9] : total > MANY ? [0.15, 2] : [0.36, 4];
      pen.draw(`entities ${kind}`, {
        color: rgba(colorOf(kind), through ? 0.3 : 1),
        radius,
        least,
        through,
        lift: radius + 0.2,
      });
    }
  }
}

/** @param {Renderer} pen */
function drawScene(pen) {
  const path = state.details?.path ?? [];
  pen.fill("grid", "LINES", grid());
  pen.fill(
    "path",
    "LINES",
    packLines(
      path.slice(1).map((to, index) => [...path[index], ...to]),
      () => 0xffffffff,
    ),
  );
  pen.begin(camera);
  pen.draw("grid", {});
  if (layers.has("level") && level.level) {
    pen.draw("level triangles", { color: [0.15, 0.175, 0.23, 1], lit: true });
    pen.draw("level lines", { color: [1, 1, 1, 0.3], lift: 0.01 });
  }
  if (layers.has("navmesh") && level.navmesh) {
    pen.draw("navmesh triangles", { color: [0.05, 0.55, 0.8, 0.1], lift: 0.15 });
    pen.draw("navmesh lines", { color: [1, 1, 1, 0.5], lift: 0.15 });
  }
  for (const layer of lineLayers) {
    const through = layer === "interest" || layer === "contacts";
    pen.draw(layer, { color: [1, 1, 1, layer === "paths" ? 0.3 : 1], lift: 0.2, through });
  }
  drawEntities(pen);
  pen.draw("path", { through: true });
}

export const paintView = painter(() => {
  const [width, height, marker] = [canvas.clientWidth, canvas.clientHeight, byId("marker")];
  const [across, down] = [width, height].map((length) => Math.max(Math.round(length * devicePixelRatio), 1));
  if (canvas.width !== across || canvas.height !== down) [canvas.width, canvas.height] = [across, down];
  if (!isFramed && hasLevel && groups.length > 0) isFramed = frameAll();
  const position = selectedPosition();
  if (following && position) camera.target = position;
  if (renderer) drawScene(renderer);

  const [x, y, depth] = position ? camera.projector(width, height)(position) : [0, 0, 0];
  marker.hidden = depth <= 0;
  marker.style.translate = `${x}px ${y}px`;
  render(marker.children[0], state.details?.label ?? state.selected);
});

/** @template Item @param {Set<Item>} set @param {Item} item */
function flip(set, item) {
  if (!set.delete(item)) set.add(item);
  remember("layers", [...layers].join(","));
  refresh();
}

const paintOverlay = painter(() => {
  const layer = (/** @type {string} */ name) =>
    h(
      "button.chip",
      { "aria-pressed": layers.has(name), "--color": LAYERS[name], onclick: () => flip(layers, name) },
      h("i.dot"),
      name,
    );
  const legend = (/** @type {Group} */ { kind, ids }) =>
    h(
      "button",
      { key: kind, "aria-pressed": !hiddenKinds.has(kind), title: kind, onclick: () => flip(hiddenKinds, kind) },
      h("i.dot", { "--color": colorOf(kind) }),
      h("span.name", {}, short(kind)),
      h("span.id", {}, count(ids.length / 2)),
    );
  render(
    byId("overlay"),
    h("div.layers", { role: "group", "aria-label": "Layers" }, state.status?.layers.map(layer)),
    !gl && h("p.empty", {}, "This browser has no WebGL 2, so it cannot draw the world."),
    groups.length > 0 && h("div.legend", { role: "group", "aria-label": "Kinds" }, groups.map(legend)),
  );
});

/** What the last scene was of. Only an edit changes a world that stands still, so it is asked for less often. */
let lastTick = -1;

poll(33, async () => {
  if (!state.status) return;
  const wanted = state.status.layers.filter((name) => layers.has(name) && !LEVEL_PARTS.some((part) => part === name));
  const scene = await get("scene", { layers: wanted.join(","), tick: state.past });
  let size = 0;
  groups = scene.groups.map(({ kind, entities, positions }) => {
    const data = unpack(positions);
    renderer?.fill(`entities ${kind}`, "POINTS", data);
    size += entities.length + positions.length;
    return { kind, ids: new Uint32Array(unpack(entities)), positions: new Float32Array(data) };
  });
  lineLayers = Object.keys(scene.lines);
  for (const [name, lines] of Object.entries(scene.lines)) {
    renderer?.fill(name, "LINES", unpack(lines));
    size += lines.length;
  }
  paintOverlay();
  paintView();
  const isStill = scene.tick === lastTick && (state.status.paused || state.past !== null);
  lastTick = scene.tick;
  return Math.max(isStill ? 250 : 33, size / PACE);
});

poll(1000, async () => {
  const known = { level: level.level?.version ?? null, navmesh: level.navmesh?.version ?? null };
  const answer = await get("level", { ...known, tick: state.past });
  for (const name of LEVEL_PARTS) {
    const part = answer[name];
    if (!part) level[name] = undefined;
    if (part?.triangles === undefined) continue;
    const corners = unpack(part.triangles);
    renderer?.fill(`${name} triangles`, "TRIANGLES", corners);
    renderer?.fill(`${name} lines`, "LINES", unpack(part.lines ?? ""));
    level[name] = { version: part.version, corners: new Float32Array(corners) };
  }
  hasLevel = true;
  paintView();
});

/** How far the pointer has moved since it was pressed, if it is. @type {number | null} */
let slip = null;

canvas.addEventListener("pointerdown", (event) => {
  canvas.setPointerCapture(event.pointerId);
  slip = 0;
});
canvas.addEventListener("pointermove", (event) => {
  if (slip === null) return;
  slip += Math.hypot(event.movementX, event.movementY);
  if (slip <= CLICK_SLIP) return;
  const [x, y] = [event.movementX / canvas.clientHeight, event.movementY / canvas.clientHeight];
  if (event.buttons === 1 && !event.shiftKey) camera.orbit(x, y);
  else {
    following = false;
    camera.pan(x, y);
  }
  cameraMoved();
});
canvas.addEventListener("pointerup", (event) => {
  if (event.button === 0 && slip !== null && slip <= CLICK_SLIP) select(pick(event.offsetX, event.offsetY));
});
canvas.addEventListener("lostpointercapture", () => {
  slip = null;
});
canvas.addEventListener("dblclick", frameSelection);
canvas.addEventListener("contextmenu", (event) => event.preventDefault());
canvas.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    camera.zoom(Math.exp(event.deltaY * (event.deltaMode === event.DOM_DELTA_PIXEL ? 0.0015 : 0.05)));
    cameraMoved();
  },
  { passive: false },
);
// A laptop that wakes from sleep has lost what was on its graphics card.
canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
canvas.addEventListener("webglcontextrestored", () => {
  [renderer, level] = [gl && new Renderer(gl), {}];
  refresh();
});
new ResizeObserver(paintView).observe(canvas);
