// The state of the active net, in the status bar.

import * as vscode from "vscode";
import type { Status } from "./protocol";

export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);

  constructor() {
    this.item.name = "petrace";
    this.item.command = "petrace.showNet";
  }

  show(status: Status | undefined): void {
    if (!status) {
      this.item.hide();
      return;
    }
    const [icon, words] = summarise(status);
    this.item.text = `$(${icon}) petrace: ${words}`;
    // A plain string, since findings hold the user's names.
    this.item.tooltip = status.findings?.join("\n");
    this.item.backgroundColor = status.failures ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    this.item.show();
  }

  dispose(): void {
    this.item.dispose();
  }
}

function summarise({ state, failures, undecided }: Status): [icon: string, words: string] {
  if (state === "no-net") return ["circle-slash", "no net"];
  if (state === "errors") return ["error", "not checked"];
  if (failures) return [state === "checking" ? "sync~spin" : "warning", `${failures} failing`];
  if (state === "checking") return ["sync~spin", "checking"];
  return undecided ? ["question", `${undecided} undecided`] : ["check", "all fine"];
}
