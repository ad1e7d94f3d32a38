// Starts the parts of the page, and keeps the bar at its top.

import { get, Refusal } from "./api.js";
import "./charts.js";
import "./details.js";
import { byId, h, render } from "./dom.js";
import "./entities.js";
import { count } from "./format.js";
import { painter, poll, refresh, select, state } from "./state.js";
import { paintTimeline, stepBy, togglePause } from "./timeline.js";
import { frameSelection } from "./view.js";

function condition() {
  if (state.connection === "closed") return ["closed", "The game has stopped"];
  if (state.connection === "waiting") return ["waiting", "Waiting for a frame"];
  if (state.past !== null) return ["past", "Looking back"];
  if (state.status?.paused) return ["paused", "Paused"];
  return ["live", state.status?.replay ? "Playing" : "Live"];
}

/** @param {string} name @param {string} value */
function figure(name, value) {
  return h("span.figure", { "data-figure": name }, h("b", {}, value), name);
}

const paintBar = painter(() => {
  const [{ status }, [tone, words]] = [state, condition()];
  document.title = status?.title ? `${status.title} · Tickstone` : "Tickstone";
  document.body.dataset.condition = tone;
  render(
    byId("bar"),
    h("img", { src: "icon.svg", alt: "" }),
    h("h1", {}, "Tickstone", status?.title && h("span", {}, status.title)),
    status && h("span.badge", {}, status.role),
    status?.editable && h("span.badge.warm", {}, "editing on"),
    h("span.spacer"),
    status && [
      figure("entities", count(status.entities)),
      figure("Hz", String(status.tick_rate)),
      figure("ticks", count(status.tick)),
    ],
    h("span.condition", { role: "status" }, words),
  );
  render(byId("notice"), state.notice);
});

poll(100, async () => {
  const { pending, sent } = state.controls;
  const before = state.status;
  try {
    const status = await get("status");
    state.connection = "live";
    if (pending > 0 || sent !== state.controls.sent) return;
    state.status = status;
    // Another page may have held the history, or let it go.
    state.past = status.held ? (state.past ?? status.history?.last ?? null) : null;
    if (!before) refresh();
  } catch (error) {
    state.connection = error instanceof Refusal && error.status === 503 ? "waiting" : "closed";
    throw error;
  } finally {
    paintBar();
    paintTimeline();
  }
});

// A hidden page draws nothing, but keeps its pause and its history.
let isLingering = false;
async function followVisibility() {
  if (!document.hidden) return refresh();
  if (isLingering) return;
  isLingering = true;
  while (document.hidden && (await get("wait").catch(() => null)));
  isLingering = false;
}
document.addEventListener("visibilitychange", followVisibility);
followVisibility();

/** @type {Record<string, () => void>} */
const KEYS = {
  " ": togglePause,
  ",": () => stepBy(-1),
  ".": () => stepBy(1),
  f: frameSelection,
  "/": () => byId("search").focus(),
  Escape: () => select(null),
};

document.addEventListener("keydown", (event) => {
  // A button that was reached by keyboard keeps its space bar. One that was clicked has given up the focus.
  const taken = `input:not([type=range]), select${event.key === " " ? ", button" : ""}`;
  const isTaken = event.target instanceof Element && event.target.matches(taken);
  if (isTaken || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(KEYS, event.key)) return;
  event.preventDefault();
  KEYS[event.key]();
});

document.addEventListener("click", (event) => {
  if (event.detail > 0 && document.activeElement instanceof HTMLButtonElement) document.activeElement.blur();
});
