// Drives the packaged extension in code-server. tests/editors/run-vscode prepares the scratch folder.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { log } from "node:console";
import { once } from "node:events";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const [scratch, picture] = process.argv.slice(2);
const workspace = join(scratch, "workspace");
const data = join(scratch, "data");
const folders = ["--config", join(scratch, "config.yaml"), "--user-data-dir", data, "--extensions-dir", join(data, "extensions")];
const env = { ...process.env, XDG_DATA_HOME: scratch, XDG_CONFIG_HOME: scratch, EXTENSIONS_GALLERY: "{}" };

function writeSettings(folder, settings) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "settings.json"), JSON.stringify(settings));
}

writeSettings(join(data, "User"), {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "security.workspace.trust.startupPrompt": "never",
  "security.workspace.trust.banner": "never",
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "files.autoSave": "off",
});
writeSettings(join(data, "Machine"), { "petrace.path": join(scratch, "bin/petrace") });
// The workspace stays untrusted, so the binary that it names must never run.
const trace = join(scratch, "the-workspace's-binary-ran");
writeFileSync(join(scratch, "named"), `#!/bin/sh\ntouch "${trace}"\n`, { mode: 0o755 });
writeSettings(join(workspace, ".vscode"), { "petrace.path": join(scratch, "named") });

execFileSync("code-server", [...folders, "--install-extension", join(import.meta.dirname, "../petrace.vsix")], { env });
const options = ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-telemetry", "--disable-update-check"];
const server = spawn("code-server", [...folders, ...options], { env, stdio: ["ignore", "pipe", "inherit"], detached: true });
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
const page = await browser.newPage({ viewport: { width: 1360, height: 800 } });
page.setDefaultTimeout(60_000);

async function address() {
  for await (const line of createInterface(server.stdout)) {
    const found = /listening on (http:\S+)/.exec(line);
    if (found) return found[1];
  }
  throw new Error("code-server did not start");
}

async function pick(text, row) {
  await page.keyboard.press("F1");
  await page.locator(".quick-input-box input").fill(text);
  await page.locator(".quick-input-list .monaco-list-row", { hasText: row }).first().click();
}

const command = (title) => pick(`>${title}`, title);
const status = (words) => page.locator(".statusbar-item", { hasText: `petrace: ${words}` }).waitFor();

async function replaceWord(line, column, word) {
  await pick(`:${line}:${column}`, `line ${line}`);
  await page.keyboard.press("Control+Shift+ArrowRight");
  await page.keyboard.insertText(word);
}

try {
  await page.goto(`${await address()}?folder=${workspace}`);
  await page.getByRole("treeitem", { name: "locks.net" }).dblclick();
  await status("all fine");
  await page.locator(".statusbar-item", { hasText: "Restricted Mode" }).waitFor();
  assert(!existsSync(trace));
  log("ok: the net is checked, and not by the untrusted workspace's binary");

  await replaceWord(13, 17, "printer");
  await replaceWord(14, 16, "disk");
  await command("Focus on Problems View");
  await page.locator(".markers-panel .monaco-list-row", { hasText: "deadlock" }).first().waitFor();
  await status("1 failing");
  await page.locator(".squiggly-warning").first().waitFor();
  log("ok: taking the locks in the other order shows a deadlock");

  await command("Toggle Primary Side Bar Visibility");
  await command("View: Toggle Panel Visibility");
  await command("petrace: Show the Net");
  await command("Go to Next Problem (Error, Warning, Info)");
  const panel = page.frameLocator("iframe.webview").frameLocator("#active-frame");
  await panel.getByText(/deadlock/i).first().waitFor();
  const place = panel.locator("svg .place", { hasText: "idle2" }).first();
  await place.waitFor();
  await page.mouse.move(0, 0);
  await page.screenshot({ path: picture });

  await place.locator(".shape").click();
  await page.locator(".statusbar-item", { hasText: "Ln 5," }).waitFor();
  log("ok: the panel draws the net, and leads back to the text");

  await command("File: Revert File");
  await status("all fine");
  await page.locator(".squiggly-warning").first().waitFor({ state: "detached" });
  log("ok: the deadlock goes with the edit");
} catch (error) {
  await page.screenshot({ path: picture });
  throw error;
} finally {
  await browser.close();
  process.kill(-server.pid);
  await once(server, "exit");
}
