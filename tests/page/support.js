// Starts games and a browser. `cargo xtask test page` sets the variables.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

/**
 * @import { Browser, Locator, Page } from "playwright-core"
 * @import { TestContext } from "node:test"
 */

/** @param {string} name */
export function setting(name) {
  return process.env[name] ?? assert.fail(`${name} is not set; run this with \`cargo xtask test page\``);
}

export function launch() {
  // WebGL then works without a graphics card.
  const args = ["--enable-unsafe-swiftshader", "--disable-quic"];
  return chromium.launch({ executablePath: setting("TICKSTONE_CHROMIUM"), args });
}

/** Runs a program that prints "Open URL", and shows that page. The test fails if the page has a fault or calls elsewhere.
 * @param {TestContext} test @param {Browser} browser @param {string} program @param {string[]} args */
export async function open(test, browser, program, args) {
  const game = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  /** @type {string[]} */
  const faults = [];
  test.after(async () => {
    await page.close();
    game.kill();
    assert.deepEqual(faults, []);
  });
  const lines = createInterface(game.stdout);
  const [line] = await Promise.race([once(lines, "line"), once(lines, "close")]);
  const url = line?.replace("Open ", "") ?? assert.fail(`${program} printed no URL`);
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on("request", (request) => request.url().startsWith(url) || faults.push(`it called ${request.url()}`));
  page.on("console", (message) => {
    if (/Content Security Policy|INVALID_|(Type|Range|Reference)Error: (?!Failed to fetch)/.test(message.text())) {
      faults.push(message.text());
    }
  });
  await page.goto(url);
  await page.getByRole("group", { name: "Kinds" }).waitFor();
  return { page, game };
}

/** @template Value @param {() => Promise<Value>} read @param {(value: Value) => boolean} isRight */
export async function eventually(read, isRight) {
  for (const deadline = Date.now() + 60_000; ; await new Promise((done) => setTimeout(done, 50))) {
    const value = await read();
    if (isRight(value)) return value;
    assert.ok(Date.now() < deadline, `${isRight} never held; the last value was ${JSON.stringify(value)}`);
  }
}

/** @param {Locator} locator */
export async function numberIn(locator) {
  return Number((await locator.innerText()).replaceAll(",", ""));
}

/** How many pixels of the 3D view pass a test of their colour, as the screen shows them.
 * @param {Page} page @param {(red: number, green: number, blue: number) => boolean} isWanted */
export async function countPixels(page, isWanted) {
  const box = (await page.locator("canvas").boundingBox()) ?? assert.fail("there is no view");
  // Clear of the layers' buttons and of the legend.
  const clip = { x: box.x + 190, y: box.y + 50, width: box.width - 190, height: box.height - 50 };
  const picture = (await page.screenshot({ clip })).toString("base64");
  const decoded = await page.evaluate(async (packed) => {
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(packed), (byte) => byte.charCodeAt(0))]));
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context?.drawImage(image, 0, 0);
    return context?.getImageData(0, 0, image.width, image.height).data ?? [];
  }, picture);
  let count = 0;
  for (let at = 0; at < decoded.length; at += 4)
    count += Number(isWanted(decoded[at], decoded[at + 1], decoded[at + 2]));
  return count;
}

/** Leaves a picture for people to look at. @param {Page} page @param {string} name */
export function keepPicture(page, name) {
  return page.screenshot({ path: join(setting("TICKSTONE_PICTURES"), `${name}.png`) });
}
