// The language server's process, and what it last said of each document.

import { homedir } from "node:os";
import * as vscode from "vscode";
import { LanguageClient, type StaticFeature } from "vscode-languageclient/node";
import { type Page, type Status, panelRequest, statusNotification } from "./protocol";

const documentSelector = ["file", "untitled"].flatMap((scheme) => [
  ...["tina", "lola", "helena", "refnet", "petrace-props"].map((language) => ({ scheme, language })),
  { scheme, language: "xml", pattern: "**/*.{pnml,tapn,PNPRO}" },
]);

const wantsStatus: StaticFeature = {
  fillClientCapabilities: (capabilities) => (capabilities.experimental = { petraceStatus: true }),
  initialize: () => undefined,
  getState: () => ({ kind: "static" }),
  clear: () => undefined,
};

export function isServed(document: vscode.TextDocument): boolean {
  return vscode.languages.match(documentSelector, document) > 0;
}

export class Server {
  private client: LanguageClient | undefined;
  /** Starts and stops happen one after another. */
  private queue = Promise.resolve();
  private readonly statuses = new Map<string, Status>();
  private readonly statusChanged = new vscode.EventEmitter<void>();
  private readonly outputChannel = vscode.window.createOutputChannel("petrace");
  readonly onDidChangeStatus = this.statusChanged.event;

  /** The extension is active for any XML file, but only a net is worth a process. */
  startIfNeeded(): Promise<void> {
    return this.enqueue(async () => {
      if (!this.client && vscode.workspace.textDocuments.some(isServed)) await this.start();
    });
  }

  stop(): Promise<void> {
    return this.enqueue(async () => {
      const client = this.client;
      this.client = undefined;
      this.statuses.clear();
      this.statusChanged.fire();
      if (client?.isRunning()) await client.dispose();
    });
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.startIfNeeded();
  }

  status(uri: vscode.Uri): Status | undefined {
    return this.statuses.get(uri.toString());
  }

  async page(uri: vscode.Uri): Promise<Page | undefined> {
    if (!this.client?.isRunning()) return undefined;
    return (await this.client.sendRequest(panelRequest, { textDocument: { uri: uri.toString() } })) ?? undefined;
  }

  private enqueue(step: () => Promise<void>): Promise<void> {
    this.queue = this.queue.then(step).catch((error: unknown) => {
      this.outputChannel.appendLine(String(error));
    });
    return this.queue;
  }

  private async start(): Promise<void> {
    // In an untrusted workspace VS Code hides the workspace's values of these two settings. A relative path
    // from the user's own settings must not lead into it either.
    const settings = vscode.workspace.getConfiguration("petrace");
    const command = settings.get("path", "petrace");
    const args = ["lsp", ...settings.get<string[]>("arguments", [])];
    const options = vscode.workspace.isTrusted ? {} : { cwd: homedir() };

    const { outputChannel } = this;
    this.client = new LanguageClient("petrace", { command, args, options }, { documentSelector, outputChannel });
    this.client.registerFeature(wantsStatus);
    this.client.onNotification(statusNotification, (status) => {
      this.statuses.set(vscode.Uri.parse(status.uri).toString(), status);
      this.statusChanged.fire();
    });
    await this.client.start().catch(() => void offerSettings(command));
  }
}

async function offerSettings(command: string): Promise<void> {
  const message = `Cannot run "${command} lsp". Install petrace, or say where it is in the setting petrace.path.`;
  if (await vscode.window.showErrorMessage(message, "Open Settings")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "petrace.");
  }
}
