// The state graph and its colours. That the colours are right on every net is tested end to end, in Rust.

import assert from "node:assert/strict";
import { test } from "node:test";
import { check, marking, net, press, screenshot } from "./support.js";

/** State 0 is a; it leads to 1, which is b and goes back, and to 2, which is c and dead. */
const file = net("three.pnml", { a: 1 }, { ab: "a -> b", ac: "a -> c", ba: "b -> a" });

async function coloured(page, shade) {
  await page.getByRole("option").filter({ has: page.getByText(shade, { exact: true }) }).click();
  return page.locator(".state.holds").allTextContents();
}

test("the graph is coloured by the subformula that the reader picks", async () => {
  const { page } = await check([file, "-q", "EF AX b = 1", "-q", "G F (a >= 1 or fireable(ba))"]);
  await press(page, "State graph", "tab");
  assert.deepEqual(await coloured(page, "EF AX (b = 1)"), ["0", "1", "2"]);
  assert.deepEqual(await coloured(page, "AX (b = 1)"), ["2"]);
  assert.deepEqual(await coloured(page, "b = 1"), ["1"]);
  assert.deepEqual(await coloured(page, "a ≥ 1"), ["0"]);
  assert.deepEqual(await coloured(page, "fireable(ba)"), ["1"]);
  await page.getByRole("status").filter({ hasText: "holds in 1 fails in 2" }).waitFor();
});

test("the health check colours it too, and a marking can be inspected", async () => {
  const { page } = await check([file, "--final", "c = 1"]);
  await press(page, "State graph", "tab");
  assert.deepEqual(await coloured(page, "is a proper end"), ["2"]);
  assert.deepEqual(await coloured(page, "is stuck"), []);
  assert.deepEqual(await coloured(page, "can still end properly"), ["0", "1", "2"]);
  assert.deepEqual(await coloured(page, "can return to the start"), ["0", "1"]);
  await page.locator('[data-state="1"]').click();
  assert.deepEqual(await marking(page), { b: "1" });
  await press(page, "ba → 0");
  assert.deepEqual(await marking(page), { a: "1" });
});

test("a finding opens the graph at its own formula, and an endless graph is not drawn", async () => {
  const { page } = await check(["mutex.pnml", "-q", "can_enter: AG EF fireable(enter1)", "-q", "AG !deadlock"]);
  await press(page, "State graph", "tab");
  await page.getByRole("button", { name: /can_enter/ }).click();
  assert.match(await page.getByRole("option", { selected: true }).textContent(), /^AG EF fireable\(enter1\)/);
  await screenshot(page, "graph");

  const { page: endless } = await check(["buffer.pnml"]);
  await press(endless, "State graph", "tab");
  await endless.getByText("too many markings to draw").waitFor();
});
