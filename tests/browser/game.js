// The token game.

import assert from "node:assert/strict";
import { test } from "node:test";
import { check, drawn, marking, net, press, screenshot } from "./support.js";

async function play(words) {
  const { page } = await check(words);
  await press(page, "Token game", "tab");
  return page;
}

const enabled = (page) => page.getByRole("group", { name: "Enabled" }).getByRole("button").allTextContents();

test("firing, undo and reset keep counts beyond 2^53 exact", async () => {
  const page = await play([net("huge.pnml", { a: "9007199254740993" }, { t: "a*2 -> b*9007199254740993" }), "-q", "EF b > 0"]);
  await press(page, "t");
  await page.locator(".transition .shape").click();
  assert.deepEqual(await marking(page), { a: "9007199254740989", b: "18014398509481986" });
  await press(page, "Undo");
  assert.deepEqual(await marking(page), { a: "9007199254740991", b: "9007199254740993" });
  await press(page, "Fire at random");
  await press(page, "Reset");
  assert.deepEqual(await marking(page), { a: "9007199254740993" });
});

test("inhibitor and reset arcs are obeyed", async () => {
  const page = await play([net("arcs.pnml", {}, { add: "b?-2 -> b", clear: "b b! -> c" }), "-q", "EF c > 0"]);
  assert.deepEqual(await enabled(page), ["add"]);
  await press(page, "add");
  assert.deepEqual(await drawn(page, ".enabled"), ["add", "clear"]);
  await screenshot(page, "game");
  await press(page, "add");
  assert.deepEqual(await enabled(page), ["clear"]);
  await press(page, "clear");
  assert.deepEqual(await marking(page), { c: "1" });
});

test("a proper end is told from a deadlock", async () => {
  const page = await play([net("ends.pnml", { a: 1 }, { good: "a -> done", bad: "a -> lost" }), "--final", "marking(done = 1)"]);
  await press(page, "good");
  await page.getByText("A proper end: nothing more can fire.").waitFor();
  await press(page, "Undo");
  await press(page, "bad");
  await page.getByText("A deadlock: nothing can fire.").waitFor();
});

test("a coloured net is played by bindings, also on from a trace", async () => {
  const page = await play(["philosophers.pnml", "-q", "AG !deadlock"]);
  const bindings = await enabled(page);
  assert.equal(bindings.length, 5);
  await page.locator(".enabled .shape").click();
  assert.deepEqual(await enabled(page), [...bindings, "Cancel"]);
  await press(page, bindings[2]);
  assert.equal((await marking(page))[`has_left[${bindings[2].match(/= (\w+)/)[1]}]`], "1");

  await press(page, "Trace", "tab");
  await press(page, "Play on from here");
  await page.getByText("A deadlock: nothing can fire.").waitFor();
});
