// The drawn net and the trace player, beside the text. The server writes the page.

import * as vscode from "vscode";
import type { Page } from "./protocol";
import type { Server } from "./server";

/** Results come in bursts, and each new page resets the player. */
const REDRAW_AFTER_MS = 300;

const NOTHING_TO_SHOW = `<!doctype html>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'">
<p>The net is drawn here as soon as its text and its properties have no errors.</p>`;

export class Panel implements vscode.Disposable {
  private view: vscode.WebviewPanel | undefined;
  private subject: vscode.Uri | undefined;
  private page: Page | undefined;
  private timer: NodeJS.Timeout | undefined;
  private redraws = 0;

  constructor(private readonly server: Server) {}

  open(): void {
    if (this.view) {
      this.view.reveal(undefined, true);
      return;
    }
    const beside = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    const options = { enableScripts: true, localResourceRoots: [] };
    this.view = vscode.window.createWebviewPanel("petrace.net", "Net", beside, options);
    this.view.onDidDispose(() => (this.view = undefined));
    this.view.webview.onDidReceiveMessage(({ reveal }: { reveal?: unknown }) => {
      if (typeof reveal === "number") void this.reveal(reveal);
    });
    void this.redraw();
  }

  /** Shows the net of this document from now on. */
  follow(subject: vscode.Uri | undefined): void {
    this.subject = subject;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.redraw(), REDRAW_AFTER_MS);
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.view?.dispose();
  }

  private async redraw(): Promise<void> {
    const redraw = ++this.redraws;
    const page = this.view && this.subject && (await this.server.page(this.subject));
    if (!this.view || redraw !== this.redraws) return;
    this.page = page;
    if (page) this.view.title = `Net: ${vscode.Uri.parse(page.net).path.replace(/.*\//, "")}`;
    this.view.webview.html = page?.html ?? NOTHING_TO_SHOW;
  }

  /** Moves the cursor to this many bytes of UTF-8 into the net's text. */
  private async reveal(offset: number): Promise<void> {
    if (!this.page) return;
    const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(this.page.net));
    const at = document.positionAt(Buffer.from(document.getText()).subarray(0, offset).toString().length);
    const editor = vscode.window.visibleTextEditors.find((each) => each.document === document);
    await vscode.window.showTextDocument(document, {
      viewColumn: editor?.viewColumn ?? vscode.ViewColumn.One,
      selection: document.getWordRangeAtPosition(at) ?? new vscode.Range(at, at),
    });
  }
}
