// What `petrace lsp` adds to the Language Server Protocol. docs/editors.md describes it.

import { NotificationType, RequestType, type TextDocumentIdentifier } from "vscode-languageclient/node";

export interface Status {
  uri: string;
  state: "checking" | "checked" | "errors" | "no-net";
  failures?: number;
  undecided?: number;
  findings?: string[];
}

export interface Page {
  net: string;
  html: string;
}

export const statusNotification = new NotificationType<Status>("petrace/status");
export const panelRequest = new RequestType<{ textDocument: TextDocumentIdentifier }, Page | null, void>(
  "petrace/panel",
);
