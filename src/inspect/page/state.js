// What the parts of the page share, and the loops that keep it fresh.

import { post, Refusal } from "./api.js";

/** @import { ComponentType, Details, JsonObject, Status } from "./api.js" */

/** The address keeps the selection, the layers and the camera, so that a reload or a link shows the same. */
export const saved = new URLSearchParams(location.hash.slice(1));

export const state = {
  /** @type {Status | null} */
  status: null,
  /** @type {"live" | "waiting" | "closed"} */
  connection: "waiting",
  /** The tick that is looked at, unless that is the present. @type {number | null} */
  past: null,
  /** @type {string | null} */
  selected: saved.get("select"),
  /** The last that was heard of the selected entity. @type {Details | null} */
  details: null,
  /** @type {ComponentType[]} */
  components: [],
  /** The milliseconds that each recent tick took. @type {Map<number, number>} */
  tickTimes: new Map(),
  notice: "",
  /** How many controls are on their way, and how many have been sent. A status from meanwhile is out of date. */
  controls: { pending: 0, sent: 0 },
};

/** @type {(() => void)[]} */
const painters = [];
/** @type {Set<() => void>} */
const stale = new Set();
/** @type {(() => void)[]} */
const wakers = [];
const timeouts = { address: 0, notice: 0 };

/** Registers what draws a part of the page, and returns what asks for that before the next frame.
 * @param {() => void} paint */
export function painter(paint) {
  painters.push(paint);
  return () => {
    if (stale.size === 0) {
      requestAnimationFrame(() => {
        const due = [...stale];
        stale.clear();
        for (const each of due) each();
      });
    }
    stale.add(paint);
  };
}

/** Draws all parts again, and has them ask the game again. */
export function refresh() {
  for (const each of [...painters, ...wakers]) each();
}

/** Runs `work` again and again while the page is visible, one at a time. Returns what makes it run now.
 * @param {number} interval In milliseconds, from start to start, unless `work` returns another.
 * @param {() => Promise<unknown>} work */
export function poll(interval, work) {
  let isWanted = false;
  let resume = () => {};
  const wake = () => {
    isWanted = true;
    resume();
  };
  const loop = async () => {
    for (;;) {
      const start = performance.now();
      isWanted = false;
      const asked = document.hidden ? null : await work().catch(pauseAfter);
      const rest = (typeof asked === "number" ? asked : interval) - (performance.now() - start);
      await new Promise((done) => {
        resume = () => done(null);
        setTimeout(done, isWanted ? 0 : rest);
      });
    }
  };
  wakers.push(wake);
  queueMicrotask(loop);
  return wake;
}

/** The bar says when the game does not answer. Anything else is a fault of the page. @param {unknown} error */
function pauseAfter(error) {
  if (!(error instanceof Refusal) && state.connection === "live") console.warn(error);
  return 1000;
}

/** @param {string} name @param {string | null} value */
export function remember(name, value) {
  if (value === null) saved.delete(name);
  else saved.set(name, value);
  clearTimeout(timeouts.address);
  timeouts.address = window.setTimeout(() => {
    history.replaceState(null, "", `#${saved.toString().replaceAll("%2C", ",")}`);
  }, 300);
}

/** @param {string | null} entity */
export function select(entity) {
  if (entity !== state.selected) state.details = null;
  state.selected = entity;
  remember("select", entity);
  refresh();
}

/** Shows why something that was asked for has not happened. @param {unknown} error */
export function complain(error) {
  state.notice = error instanceof Error ? error.message : String(error);
  clearTimeout(timeouts.notice);
  timeouts.notice = window.setTimeout(() => {
    state.notice = "";
    refresh();
  }, 6000);
}

/** Controls go one after another, so that the last one that was pressed counts. */
let lastControl = Promise.resolve();

/** @param {JsonObject} body */
export function control(body) {
  state.controls.pending++;
  state.controls.sent++;
  lastControl = lastControl.then(async () => {
    state.status = (await post("control", body).catch(complain)) ?? state.status;
    state.controls.pending--;
    refresh();
  });
  return lastControl;
}

/** @param {JsonObject} body */
export async function edit(body) {
  state.notice = "";
  await post("edit", body).catch(complain);
  refresh();
}
