// Pausing, stepping and scrubbing. Scrubbing a game only holds its history; scrubbing a replay seeks it.

import { byId, h, render } from "./dom.js";
import { count, share } from "./format.js";
import { control, painter, refresh, state } from "./state.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16];
const ICONS = {
  back: "M4 3v10h1.5V8.6L12 13V3L5.5 7.4V3z",
  forward: "M12 3v10h-1.5V8.6L4 13V3l6.5 4.4V3z",
  play: "M4.5 2.5v11L13.5 8z",
  pause: "M4 3h3v10H4zm5 0h3v10H9z",
};

/** Where a replay's slider has been dragged to, until the game is there too. @type {number | null} */
let sought = null;

/** Sends only the latest place, however fast the slider moves. @param {number} tick */
async function seek(tick) {
  const isSeeking = sought !== null;
  sought = tick;
  if (isSeeking) return;
  for (let sent = null; sent !== sought; ) {
    sent = sought;
    await control({ seek: sent, paused: true });
  }
  sought = null;
}

/** @param {number} tick */
function scrub(tick) {
  const { history, replay } = state.status ?? {};
  if (replay) return seek(Math.max(tick, replay.first));
  if (!history) return;
  if (state.past === null) control({ held: true });
  state.past = Math.min(Math.max(tick, history.first), history.last);
  refresh();
}

/** @param {import("./api.js").JsonObject} more */
function returnToPresent(more = {}) {
  state.past = null;
  control({ held: false, ...more });
}

export function togglePause() {
  const { status, past } = state;
  if (!status) return;
  if (status.replay && status.tick >= status.replay.last) control({ seek: status.replay.first, paused: false });
  else if (past !== null) returnToPresent({ paused: false });
  else if (status.role === "client") scrub(status.tick);
  else control({ paused: !status.paused });
}

/** @param {1 | -1} direction */
export function stepBy(direction) {
  const { status, past } = state;
  if (!status) return;
  const isAtEnd = past === null || past >= (status.history?.last ?? 0);
  if (direction < 0 || !isAtEnd || status.role === "client") {
    scrub((past ?? status.tick) + direction * (status.replay?.interval ?? 1));
  } else returnToPresent({ step: 1 });
}

/** @param {keyof ICONS} icon @param {string} label @param {string} key @param {() => void} onclick */
function button(icon, label, key, onclick) {
  const picture = h("svg", { viewBox: "0 0 16 16" }, h("path", { d: ICONS[icon] }));
  return h("button.icon", { "aria-label": label, title: `${label} (${key})`, onclick }, picture);
}

/** A bar for the time of each tick, and in red those that took longer than they have.
 * @param {number} first @param {number} last @param {number} budget */
function bars(first, last, budget) {
  const shown = [...state.tickTimes].filter(([tick]) => tick >= first && tick <= last);
  const top = Math.max(...shown.map(([, time]) => Math.min(time, budget)), 0.001);
  const bar = (/** @type {[number, number]} */ [tick, time]) =>
    `M${tick - first} 100v${-Math.max(100 * Math.min(time / top, 1), 3).toFixed(0)}h.7V100z`;
  const [late, onTime] = [true, false].map((isLate) => shown.filter(([, time]) => time > budget === isLate));
  return h(
    "svg",
    { viewBox: `0 0 ${last - first + 1} 100`, preserveAspectRatio: "none" },
    h("path", { d: onTime.map(bar).join("") }),
    h("path.late", { d: late.map(bar).join("") }),
  );
}

/** @param {number} speed */
function speedMenu(speed) {
  const onchange = (/** @type {{ target: HTMLSelectElement }} */ event) =>
    control({ speed: Number(event.target.value) });
  const speeds = [...new Set([...SPEEDS, speed])].map((each) => h("option", { value: each }, `${each}×`));
  return h("select", { "aria-label": "Speed", value: speed, onchange }, speeds);
}

export const paintTimeline = painter(() => {
  const { status, past } = state;
  if (!status) return;
  const { first, last } = status.replay ?? status.history ?? { first: status.tick, last: status.tick };
  const tick = sought ?? past ?? status.tick;
  const isStill = status.paused || past !== null || (status.replay !== null && tick >= last);
  const seconds = (/** @type {number} */ ticks) => (ticks / status.tick_rate).toFixed(1);
  const aside = status.replay
    ? `${seconds(tick - first)} of ${seconds(last - first)} s`
    : past === null
      ? `${seconds(last - first)} s kept`
      : `${seconds(status.tick - tick)} s ago`;
  const oninput = (/** @type {{ target: HTMLInputElement }} */ event) => scrub(event.target.valueAsNumber);
  render(
    byId("timeline"),
    button("back", "Step back", ",", () => stepBy(-1)),
    button(isStill ? "play" : "pause", isStill ? "Resume" : "Pause", "Space", togglePause),
    button("forward", "Step", ".", () => stepBy(1)),
    h(
      "div.track",
      { "--at": last > first ? share(tick - first, last - first) : "100%" },
      !status.replay && bars(first, last, 1000 / status.tick_rate),
      h("input", { type: "range", "aria-label": "Tick", min: first, max: last, value: tick, oninput }),
    ),
    h("span.moment", {}, h("b", {}, count(tick)), aside),
    status.replay
      ? speedMenu(status.replay.speed)
      : h("button.plain", { disabled: past === null, onclick: () => returnToPresent() }, "Present"),
  );
});
