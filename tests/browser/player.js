// The trace player.

import assert from "node:assert/strict";
import { test } from "node:test";
import { check, drawn, marking, net, press, screenshot } from "./support.js";

const step = (page) => page.getByRole("textbox", { name: "Step" });

test("a trace opens at its end, and each step shows what it changes", async () => {
  const file = net("line.pnml", { a: 3 }, { first: "a*2 -> b", second: "b -> c*5" });
  const { page, results } = await check([file, "-q", "AG c = 0"]);
  assert.deepEqual(await marking(page), results[0].trace.marking);
  assert.deepEqual(await drawn(page, ".subject"), ["c"]);
  const rows = await page.getByRole("option").allTextContents();
  assert.deepEqual(rows.map((row) => row.trim()), ["Initial marking", "first −2 a +b", "second −b +5 c"]);

  await press(page, "Step back");
  assert.deepEqual(await marking(page), { a: "1", b: "1" });
  assert.deepEqual(await drawn(page, ".node.fired"), ["first"]);
  assert.deepEqual(await drawn(page, ".changed"), ["a", "b"]);
  await press(page, "To the start");
  assert.equal(await page.locator(".place .count").first().textContent(), "3");

  await press(page, "Play");
  await page.getByRole("status").filter({ hasText: "Step 2 of 2: second" }).waitFor();
  await page.getByRole("button", { name: "Play", exact: true }).waitFor();
});

test("any firing of a billion repeats can be reached at once", async () => {
  const file = net("long.pnml", { stock: 1e9, idle: 1 }, { take: "stock idle -> busy", give: "busy -> idle done*3" });
  const { page, results } = await check([file, "-q", "EF done >= 3000000000"]);
  assert.deepEqual(await marking(page), results[0].trace.marking);
  assert.equal(await step(page).inputValue(), "2000000000");
  await screenshot(page, "repeat");
  for (const firings of [1, 2, 3, 4, 5, 6, 7, 1234567891]) {
    await step(page).fill(String(firings));
    await step(page).press("Enter");
    const { stock, done = 0 } = await marking(page);
    assert.deepEqual([+stock, +done], [1e9 - Math.ceil(firings / 2), 3 * Math.floor(firings / 2)]);
  }
});

test("a lasso goes round for ever", async () => {
  const file = net("lasso.pnml", { start: 1 }, { enter: "start -> a", there: "a -> b", back: "b -> a" });
  const { page, results } = await check([file, "-q", "F G a = 0"]);
  const { steps, loop_start: loopStart, marking: end } = results[0].trace;
  await page.getByText("Then for ever:").waitFor();
  await press(page, "Step forward");
  assert.equal(await step(page).inputValue(), String(loopStart + 1));
  for (let at = loopStart + 1; at < steps.length; at++) await press(page, "Step forward");
  assert.deepEqual(await marking(page), end);
});

test("a loop that pumps ends in ω", async () => {
  const { page, results } = await check(["buffer.pnml"]);
  assert.deepEqual(await marking(page), results.find(({ trace }) => trace?.marking.buffer === "unbounded").trace.marking);
  await page.getByRole("button", { name: "place buffer, any number of tokens" }).waitFor();
  await screenshot(page, "pump");
  await press(page, "Step back");
  assert.match((await marking(page)).buffer, /^\d+$/);
});

test("each of several traces can be played", async () => {
  const file = net("fork.pnml", { a: 1 }, { left: "a -> b", right: "a -> c" });
  const { page } = await check([file, "-q", "AG !deadlock", "--traces", "2"]);
  assert.deepEqual(await marking(page), { b: "1" });
  await page.getByRole("combobox", { name: "Trace" }).selectOption("Trace 2 of 2");
  assert.deepEqual(await marking(page), { c: "1" });
});

test("a coloured trace shows bindings and colours", async () => {
  const { page, results } = await check(["philosophers.pnml", "-q", "AG !deadlock"]);
  assert.deepEqual(await marking(page), results[0].trace.marking);
  assert.match(await page.getByRole("option").nth(1).textContent(), /^take_left\(x = (\w+)\) .*\+has_left\[\1\]/);
  await screenshot(page, "coloured");
});

test("a large net is shown by the part that matters, and a long trace by its end", async () => {
  const chain = Array.from({ length: 2100 }, (_, at) => [`t${at}`, `p${at} -> p${at + 1}`]);
  const { page } = await check([net("chain.pnml", { p0: 1 }, Object.fromEntries(chain)), "-q", "AG p2100 = 0"]);
  await page.getByText("40 of its 4,201 nodes").waitFor();
  assert.deepEqual(await drawn(page, ".subject"), ["p2100"]);
  assert.deepEqual(await marking(page), { p2100: "1" });
  await screenshot(page, "large");
  await press(page, "To the start");
  assert.deepEqual(await marking(page), { p100: "1" });
});
