// Writing nets, having petrace report on them, and opening the reports.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const folder = mkdtempSync(join(tmpdir(), "petrace-"));
cpSync(new URL("../../examples", import.meta.url), folder, { recursive: true });
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
/** Errors, breaches of the page's policy, and requests for anything but the page. */
const troubles = [];

afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  assert.deepEqual(troubles.splice(0), []);
});
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/**
 * Writes a net as PNML. A transition is `"a b*2 c?-3 d! -> e"`: inputs, one with a weight, an inhibitor arc, a reset
 * arc, and an output. `names` gives nodes a name besides their id.
 */
export function net(file, marked, transitions, names = {}) {
  const escape = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  const label = (tag, text) => (text === undefined ? "" : `<${tag}><text>${escape(text)}</text></${tag}>`);
  const places = new Set(Object.keys(marked));
  const arcs = Object.entries(transitions).flatMap(([transition, sides]) =>
    sides.split("->").flatMap((side, isOutput) =>
      [...side.matchAll(/(\w+)(\*|\?-|!)?(\d+)?/g)].map(([, place, mark, weight]) => {
        places.add(place);
        const [source, target] = isOutput ? [transition, place] : [place, transition];
        const type = { "?-": "inhibitor", "!": "reset" }[mark] ?? "normal";
        const ends = `id="${source}-${type}-${target}" source="${source}" target="${target}"`;
        return `<arc ${ends}>${label("inscription", weight)}<type value="${type}"/></arc>`;
      }),
    ),
  );
  const nodes = [
    ...[...places].map((id) => `<place id="${id}">${label("name", names[id])}${label("initialMarking", marked[id])}</place>`),
    ...Object.keys(transitions).map((id) => `<transition id="${id}">${label("name", names[id])}</transition>`),
  ];
  writeFileSync(join(folder, file), `<pnml><net id="net"><page id="page">${[...nodes, ...arcs].join("\n")}</page></net></pnml>`);
  return file;
}

export function read(file) {
  return readFileSync(join(folder, file), "utf8");
}

/** Runs `petrace check`, and opens its report. `rewrite` may change the page first, and `prepare` its context. */
export async function check(words, { rewrite = (html) => html, prepare, ...options } = {}) {
  const run = spawnSync(process.env.PETRACE, ["check", ...words, "--json", "--report", "report.html"], {
    cwd: folder,
    encoding: "utf8",
    env: { ...process.env, PETRACE_STRICT: "1" },
  });
  assert.ok([0, 1, 3].includes(run.status), run.stderr);
  const path = join(folder, "report.html");
  writeFileSync(path, rewrite(read("report.html")));

  const url = pathToFileURL(path).href;
  const context = await browser.newContext({ viewport: { width: 1200, height: 700 }, offline: true, ...options });
  context.setDefaultTimeout(15_000);
  await prepare?.(context);
  const page = await context.newPage();
  page.on("request", (request) => request.url() === url || troubles.push(`requested ${request.url()}`));
  page.on("pageerror", (error) => troubles.push(error.stack));
  page.on("console", (message) => message.type() === "error" && troubles.push(message.text()));
  await page.goto(url);
  return { page, results: JSON.parse(run.stdout).results };
}

export function press(page, name, role = "button") {
  return page.getByRole(role, { name, exact: true }).click();
}

/** The marking that the page lists, in the form of `--json`. */
export async function marking(page) {
  const entries = await page.locator(".marking span").allTextContents();
  const pairs = entries.map((entry) => entry.match(/^(.*) ([\d,ω]+)$/s)).filter(Boolean);
  return Object.fromEntries(pairs.map(([, place, count]) => [place, count.replaceAll(",", "").replace("ω", "unbounded")]));
}

/** The names of the picture's nodes that match the selector. */
export async function drawn(page, selector) {
  return (await page.locator(`.stage ${selector} > title`).allTextContents()).sort();
}

export async function screenshot(page, name) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), animations: "disabled" });
}
