// The inspector's page in headless Chromium, against running games.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after, test } from "node:test";
import { countPixels, eventually, keepPicture, launch, numberIn, open, setting } from "./support.js";

/** @import { Page } from "playwright-core" */

const GAME = setting("TICKSTONE_GAME");
const MARKUP = "<img src=x><b>bold</b>";

const browser = await launch();
after(() => browser.close());

/** @param {Page} page @param {string} name */
const button = (page, name) => page.getByRole("button", { name, exact: true });
/** @param {Page} page @param {string} name */
const region = (page, name) => page.getByRole("region", { name, exact: true });
/** @param {Page} page */
const shownTick = (page) => numberIn(page.locator(".moment b"));
/** @param {Page} page @param {string} words */
const condition = (page, words) => page.getByRole("status").getByText(words).waitFor();

/** @param {Page} page @param {string} words @param {string} name */
async function findAndSelect(page, words, name) {
  await page.getByRole("searchbox").fill(words);
  await eventually(
    () => page.locator(".entity .name").allTextContents(),
    (all) => all.length > 0 && all.every((it) => it.includes(name)),
  );
  await page.locator(".entity").first().click();
  await page.locator("#details h2").getByText(name).waitFor();
}

test("entities are searched and filtered, and show their state with the game's text as text", async (t) => {
  const { page } = await open(t, browser, GAME, ["yard"]);
  assert.equal(await page.locator("h1 span").innerText(), "The <i>yard</i>");
  await page.getByLabel("Filter by component").selectOption("Wolf");
  await page.locator("footer").getByText("1–100 of 120").waitFor();
  await button(page, "Next page").click();
  await page.locator("footer").getByText("101–120 of 120").waitFor();
  await button(page, "Wolf ×").click();

  await findAndSelect(page, "bold", MARKUP);
  assert.equal(await page.locator("img:not(#bar > img), h1 i").count(), 0);
  assert.match(await region(page, "Attributes").innerText(), /Speed\s+→ 6/);
  assert.match(await region(page, "Effects").innerText(), /haste\s+\d+\.\d s/);
  assert.match(await region(page, "Abilities").innerText(), /shout\s+ready/);
  assert.match(await region(page, "Timers").innerText(), /Regrow\s*every 3.0 s/);
  const x = () => region(page, "Position").getByLabel("Value.0").inputValue();
  const first = await x();
  await eventually(x, (now) => now !== first);

  await page.getByRole("searchbox").fill("");
  await page.getByRole("tab", { name: "Singletons" }).click();
  await page.locator("footer").getByText("1 entity").waitFor();
  await page.locator(".entity").click();
  assert.equal(await region(page, "Weather").getByLabel("Wind.0").inputValue(), "1.5");
});

test("a brain shows its running path, its scores and its keys", async (t) => {
  const { page } = await open(t, browser, GAME, ["yard"]);
  await findAndSelect(page, "wolf", "Wolf");
  const nodes = (/** @type {boolean} */ isActive) => page.locator(`.node[aria-current=${isActive}]`).allInnerTexts();
  await eventually(
    () => nodes(true),
    (path) => /Selector.*Utility.*Follow/.test(path.join()),
  );
  assert.match((await nodes(false)).join(), /Idle.*Wander/);
  assert.match(await region(page, "Utility scores").innerText(), /0\.10/);
  assert.match(await region(page, "Blackboard").innerText(), /prey\s+0v1/);
  await keepPicture(page, "brain");
});

test("a typed value survives updates and reaches the game, and a bad one is explained", async (t) => {
  const { page } = await open(t, browser, GAME, ["yard"]);
  await findAndSelect(page, "north", "North");
  const [gold, start] = [page.getByLabel("Gold"), await shownTick(page)];
  await gold.fill("777");
  await eventually(
    () => shownTick(page),
    (tick) => tick > start + 15,
  );
  await gold.press("Enter");
  const stored = () => page.evaluate(async () => (await fetch("api/entity?entity=0v1")).text());
  await eventually(stored, (text) => text.includes('"Gold":777'));

  await gold.fill("plenty");
  await gold.press("Enter");
  await page.getByRole("alert").getByText('"plenty" does not fit the type i32').waitFor();
  await eventually(
    () => gold.inputValue(),
    (text) => text === "777",
  );
  await gold.fill("1");
  await gold.press("Escape");
  await page.getByLabel("Health", { exact: true }).fill("30");
  await page.keyboard.press("Enter");
  await eventually(stored, (text) => text.includes('"current":30.0') && text.includes('"Gold":777'));
});

test("the game pauses, steps and is scrubbed back, and the page says when it has gone", async (t) => {
  const { page, game } = await open(t, browser, GAME, ["yard"]);
  await findAndSelect(page, "north", "North");
  await button(page, "Pause").click();
  await condition(page, "Paused");
  const paused = await shownTick(page);
  /** A timer of 90 ticks tells which tick the panel is of. @param {number} tick */
  const panelIsOf = (tick) =>
    eventually(
      () =>
        region(page, "Timers")
          .locator(".meter")
          .evaluate((meter) => meter.style.getPropertyValue("--fill")),
      (fill) => fill === `${((100 * (90 - (tick % 90))) / 90).toFixed(1)}%`,
    );
  for (const tick of [paused + 1, paused + 2, paused + 3]) {
    await page.keyboard.press(".");
    await panelIsOf(tick);
  }
  await eventually(
    () => shownTick(page),
    (tick) => tick === paused + 3,
  );
  await button(page, "Step back").click();
  await condition(page, "Looking back");
  await panelIsOf(paused + 2);
  await page.getByRole("slider").fill(`${paused + 1}`);
  await panelIsOf(paused + 1);
  assert.equal(await page.locator("#details input[type=text]").count(), 0, "the past cannot be edited");
  await keepPicture(page, "past");

  await page.keyboard.press("Space");
  await condition(page, "Live");
  await eventually(
    () => shownTick(page),
    (tick) => tick > paused + 10,
  );
  game.stdin.end();
  await condition(page, "The game has stopped");
});

test("a hidden page asks for nothing but keeps its pause, which ends when the page is closed", async (t) => {
  const { page } = await open(t, browser, GAME, ["yard"]);
  await button(page, "Pause").click();
  await condition(page, "Paused");
  const [paused, status] = [await shownTick(page), new URL("api/status", page.url())];
  await page.evaluate(() => {
    Object.defineProperty(document, "hidden", { value: true });
    document.dispatchEvent(new Event("visibilitychange"));
  });
  await page.waitForResponse(/api\/wait/);
  // Together these take longer than the game waits for a page.
  for (let round = 0; round < 6; round++) assert.match((await page.waitForRequest(() => true)).url(), /api\/wait/);
  const tick = async () => (await (await fetch(status)).json()).tick;
  assert.equal(await tick(), paused);
  await page.close();
  await new Promise((done) => setTimeout(done, 7000));
  assert.ok((await tick()) > paused);
});

test("layers are drawn when chosen, the camera moves, and a click selects", async (t) => {
  const { page } = await open(t, browser, GAME, ["yard"]);
  await findAndSelect(page, "north", "North");
  await button(page, "Pause").click();
  await condition(page, "Paused");
  const green = () => countPixels(page, (r, g, b) => g > 150 && g > 2 * r && g > 1.6 * b);
  assert.equal(await green(), 0);
  await button(page, "agents").click();
  await eventually(green, (count) => count > 100);

  const marker = () => page.locator("#marker").boundingBox();
  const before = await marker();
  await page.mouse.move(700, 300);
  await page.mouse.down();
  await page.mouse.move(780, 320, { steps: 4 });
  await page.mouse.up();
  await eventually(
    async () => page.url(),
    (url) => url.includes("camera=") && url.includes("agents"),
  );
  const place = (await eventually(marker, (box) => box?.x !== before?.x)) ?? assert.fail("a drag must not deselect");
  await page.keyboard.press("Escape");
  await page.locator("#marker").waitFor({ state: "hidden" });
  await page.mouse.click(place.x + place.width / 2, place.y + place.height / 2);
  await page.locator("#details h2").getByText("North").waitFor();
});

test("the charts name systems, components, clients, types and fields", async (t) => {
  const { page } = await open(t, browser, GAME, ["yard"]);
  await region(page, "Tick").getByText("Patrol").waitFor();
  await region(page, "Memory").getByText("NavAgent").waitFor();
  for (const [tab, row] of [
    ["Types", "Wolf"],
    ["Fields", "Position.ValueWolf"],
    ["Clients", "Client 2"],
  ]) {
    await page.getByRole("tab", { name: tab }).click();
    const meter = region(page, "Network").locator(".meter", { hasText: row }).first();
    await eventually(
      () => meter.innerText(),
      (text) => /[1-9][\d.]* k?B\/s/.test(text),
    );
  }
  await findAndSelect(page, "north", "North");
  await keepPicture(page, "yard");
});

test("100,000 entities are drawn and picked, and without leave nothing is editable", async (t) => {
  const { page } = await open(t, browser, GAME, ["points"]);
  await page.getByRole("group", { name: "Kinds" }).getByText("100,000").waitFor();
  await eventually(
    () => countPixels(page, (r, g) => g > 100 && g > 1.5 * r),
    (count) => count > 30_000,
  );
  await page.locator("canvas").click();
  await region(page, "Position").waitFor();
  assert.equal(await page.locator("#details input").count(), 0);
  await keepPicture(page, "points");
});

test("`tickstone replay view` plays and seeks a recording", async (t) => {
  const file = join(setting("TICKSTONE_PICTURES"), "yard.replay");
  execFileSync(GAME, ["record", file]);
  const { page } = await open(t, browser, setting("TICKSTONE_TOOL"), ["replay", "view", file, "--seconds", "300"]);
  await findAndSelect(page, "north", "North");
  const x = () => numberIn(region(page, "Position").locator(".value").first());
  for (const tick of [250, 40]) {
    await page.getByRole("slider").fill(`${tick}`);
    await eventually(x, (value) => Math.abs(value - 21 * Math.cos(tick / 120 + Math.PI)) < 0.02);
  }
  await keepPicture(page, "replay");
  await page.getByLabel("Speed").selectOption("16");
  await button(page, "Resume").click();
  await eventually(
    () => shownTick(page),
    (tick) => tick === 300,
  );
});
