// The page as a whole. Every test also fails if its page logs an error or requests anything: see support.js.

import assert from "node:assert/strict";
import { test } from "node:test";
import { check, drawn, marking, net, press, read, screenshot } from "./support.js";

const TABS = ["Trace", "Token game", "State graph", "Race"];

test("verdicts come worst first, and so do nets", async () => {
  const fine = net("fine.pnml", { a: 1 }, { t: "a -> a" });
  const { page, results } = await check([fine, "two-locks.pnml", "-q", "EF true", "-q", "AG !deadlock"]);
  const severities = () => page.locator(".findings li").evaluateAll((items) => items.map((item) => item.dataset.severity));
  assert.equal(await page.locator("h1").textContent(), "two-locks.pnml");
  assert.deepEqual(await severities(), ["failure", "fine"]);
  assert.equal(await page.getByText("No problem was found.").count(), 0);
  await press(page, "Race", "tab");
  assert.match(await page.locator("tr.won", { hasText: results[3].engine }).first().textContent(), /AG !deadlock/);
  await page.getByRole("combobox", { name: "Net" }).selectOption({ index: 1 });
  assert.deepEqual(await severities(), ["fine", "fine"]);
  await page.getByText("No problem was found.").waitFor();
});

test("everything works by keyboard", async () => {
  const { page } = await check([net("line.pnml", { a: 1 }, { ab: "a -> b", bc: "b -> c" }), "-q", "AG c = 0", "-q", "AG b = 0"]);
  const keys = async (...names) => {
    for (const name of names) await page.keyboard.press(name);
  };
  const tabTo = async (selector) => {
    for (let presses = 0; (await page.locator(`${selector}:focus`).count()) === 0; presses++) {
      assert.ok(presses < 40, `Tab never reaches ${selector}`);
      await keys("Tab");
    }
  };
  const focused = () => page.locator(":focus").getAttribute("aria-label");
  const viewBox = () => page.locator(".stage > svg").getAttribute("viewBox");

  await tabTo("[role=listbox]");
  await keys("Home", "ArrowRight");
  assert.deepEqual(await marking(page), { b: "1" });
  await tabTo(".findings button");
  await keys("ArrowDown", "Enter");
  assert.deepEqual(await drawn(page, ".subject"), ["b"]);

  await tabTo("[role=tab]");
  await keys("ArrowRight", "Tab", "ArrowRight");
  assert.equal(await focused(), "transition ab, enabled");
  await keys("Enter", "ArrowRight");
  assert.equal(await focused(), "place b, 1 token");
  await keys("Backspace");
  assert.equal(await focused(), "place b, 0 tokens");
  const views = [await viewBox()];
  for (const key of ["+", "Shift+ArrowDown", "0"]) views.push(await keys(key).then(viewBox));
  assert.equal(new Set(views).size, 3);
  assert.equal(views[3], views[0]);
  await tabTo(".choices button");
  await keys("Enter", "Enter");
  assert.deepEqual(await marking(page), { c: "1" });

  await tabTo("[role=tab]");
  await keys("ArrowRight", "Tab", "ArrowRight", "Enter");
  assert.deepEqual(await marking(page), { b: "1" });
});

test("the picture pans by dragging, and zooms by the wheel", async () => {
  const { page } = await check(["two-locks.pnml"]);
  const box = () => page.locator(".node .shape").first().boundingBox();
  const [start, stage] = [await box(), await page.locator(".stage").boundingBox()];
  await page.mouse.move(stage.x + 10, stage.y + 10);
  await page.mouse.down();
  await page.mouse.move(stage.x + 60, stage.y + 10, { steps: 5 });
  await page.mouse.up();
  assert.equal(Math.round((await box()).x - start.x), 50);
  await page.mouse.wheel(0, -100);
  await page.waitForFunction((width) => document.querySelector(".node .shape").getBoundingClientRect().width > 1.1 * width, start.width);
});

/** The relative luminance of a colour property, as WCAG defines it. */
function luminance(page, selector, property) {
  return page.locator(selector).first().evaluate((target, name) => {
    const canvas = document.createElement("canvas").getContext("2d");
    canvas.fillStyle = getComputedStyle(target)[name];
    canvas.fillRect(0, 0, 1, 1);
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map((part) => ((part / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  }, property);
}

for (const colorScheme of ["light", "dark"]) {
  test(`the ${colorScheme} theme is legible, and can be switched`, async () => {
    const { page } = await check(["two-locks.pnml"], { colorScheme });
    const paper = await luminance(page, "body", "backgroundColor");
    assert.equal(paper > 0.5, colorScheme === "light");
    const inks = [["h1", "color"], [".source", "color"], [".gain", "color"], [".name", "fill"], [".subject .name", "fill"]];
    for (const [selector, property] of inks) {
      const ink = await luminance(page, selector, property);
      assert.ok((Math.max(ink, paper) + 0.05) / (Math.min(ink, paper) + 0.05) >= 4.5, selector);
    }
    for (const tab of TABS) {
      await press(page, tab, "tab");
      await screenshot(page, tab === "Trace" && colorScheme === "light" ? "report" : `${colorScheme} ${tab}`);
    }
    await press(page, "Switch between light and dark");
    assert.equal((await luminance(page, "body", "backgroundColor")) > 0.5, colorScheme === "dark");
  });
}

test("names stay text, with scripts and without", async () => {
  const names = { a: "<script>", b: "</script><img src=x>", t: '"];<!--', u: "</noscript></svg><hr>" };
  const file = net("<hr>&.pnml", { a: 1 }, { t: "a -> b", u: "c -> c" }, names);
  const { page } = await check([file]);
  assert.equal(await page.title(), `${file} · petrace`);
  assert.deepEqual(await drawn(page, ".node"), [...Object.values(names), "c"].sort());
  assert.deepEqual(await marking(page), { [names.b]: "1" });
  for (const tab of TABS) {
    await press(page, tab, "tab");
    assert.equal(await page.locator("img, hr, script").count(), 2);
  }

  const { page: plain } = await check([file], { javaScriptEnabled: false });
  assert.ok((await plain.locator("body").innerText()).includes(names.u));
  assert.equal(await plain.locator("img, hr, script").count(), 2);
});

test("the policy allows the page's own script and style, and nothing else", async () => {
  const { page } = await check(["mutex.pnml"]);
  const policy = await page.locator("meta[http-equiv=Content-Security-Policy]").getAttribute("content");
  const sources = policy.split(";").flatMap((directive) => directive.trim().split(" ").slice(1));
  assert.match(policy, /^default-src 'none'/);
  assert.ok(sources.every((source) => /^'(none|sha256-.*)'$/.test(source)), policy);
});

test("in an editor it is compact, takes the editor's theme, and asks to reveal a node", async () => {
  const { page } = await check(["two-locks.pnml"], {
    viewport: { width: 420, height: 820 },
    rewrite: (html) => html.replace('<body class="full">', '<body class="compact vscode-dark">'),
    prepare: (context) => context.addInitScript("window.acquireVsCodeApi = () => ({ postMessage: (it) => (window.posted = it) })"),
  });
  assert.ok((await luminance(page, "body", "backgroundColor")) < 0.1);
  assert.deepEqual(await page.getByRole("tab").allTextContents(), TABS.slice(0, 2));
  assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 420);
  await screenshot(page, "editor");
  await page.getByRole("button", { name: /^place printer/ }).press("Enter");
  const { reveal } = await page.evaluate("window.posted");
  assert.match(Buffer.from(read("two-locks.pnml")).subarray(reveal).toString().split("\n")[0], /printer/);
});
