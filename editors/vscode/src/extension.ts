// Ties the server, the status item and the panel to the editor.

import * as vscode from "vscode";
import { Panel } from "./panel";
import { Server, isServed } from "./server";
import { StatusItem } from "./statusItem";

let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const server = (running = new Server());
  const statusItem = new StatusItem();
  const panel = new Panel(server);
  /** The net or file of properties that was last active. It stays so while the panel has the focus. */
  let subject: vscode.Uri | undefined;

  const update = (): void => {
    const document = vscode.window.activeTextEditor?.document;
    const isElsewhere = document !== undefined && !isServed(document);
    if (document && !isElsewhere) subject = document.uri;
    if (!vscode.workspace.textDocuments.some(({ uri }) => uri === subject)) subject = undefined;
    const status = subject && !isElsewhere ? server.status(subject) : undefined;
    statusItem.show(status);
    panel.follow(subject);
    void vscode.commands.executeCommand("setContext", "petrace.isChecked", status !== undefined);
  };
  const onSubject = (command: string) => () => vscode.commands.executeCommand(command, subject?.toString());

  context.subscriptions.push(
    statusItem,
    panel,
    server.onDidChangeStatus(update),
    vscode.window.onDidChangeActiveTextEditor(update),
    vscode.workspace.onDidCloseTextDocument(update),
    vscode.workspace.onDidOpenTextDocument(() => server.startIfNeeded()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (["petrace.path", "petrace.arguments"].some((key) => change.affectsConfiguration(key))) await server.restart();
    }),
    vscode.commands.registerCommand("petrace.showNet", () => {
      panel.open();
    }),
    vscode.commands.registerCommand("petrace.checkActiveLonger", onSubject("petrace.checkLonger")),
    vscode.commands.registerCommand("petrace.openActiveReport", onSubject("petrace.openReport")),
    vscode.commands.registerCommand("petrace.restart", () => server.restart()),
  );
  await server.startIfNeeded();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
