import { execFile } from "node:child_process";
import { basename, dirname } from "node:path";
import { commands, type ExtensionContext, ViewColumn, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

const LARGEST_PAGE = 1 << 28;

let client: LanguageClient | undefined;

function program(): string {
  return workspace.getConfiguration("fxi").get("path") || "fxi";
}

export async function activate(context: ExtensionContext): Promise<void> {
  context.subscriptions.push(
    commands.registerCommand("fxi.restart", restart),
    commands.registerCommand("fxi.view", view),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("fxi.path") && restart()),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  const running = client;
  client = undefined;
  if (running?.isRunning()) await running.dispose();
}

async function restart(): Promise<void> {
  await deactivate();
  const command = program();
  const failure = await new Promise((resolve) => execFile(command, ["--version"], resolve));
  if (failure) {
    void window.showErrorMessage(`Cannot run "${command}". Install fxi, or give its path in the setting fxi.path.`);
    return;
  }
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "python" }));
  client = new LanguageClient("fxi", "fxi", { command, args: ["lsp"] }, { documentSelector });
  await client.start();
}

/** Draws the text in the editor, saved or not. */
function view(): void {
  const document = window.activeTextEditor?.document;
  if (!document) return;
  const cwd = document.uri.scheme === "file" ? dirname(document.fileName) : undefined;
  const drawing = execFile(program(), ["view", "-"], { cwd, maxBuffer: LARGEST_PAGE }, (error, page, complaint) => {
    // Status 1 says that the graph has errors, which the page shows.
    if (error && error.code !== 1) {
      void window.showErrorMessage(complaint.replace(/^-:1:1: /, "") || error.message);
      return;
    }
    const options = { enableScripts: true, retainContextWhenHidden: true, localResourceRoots: [] };
    window.createWebviewPanel("fxi", basename(document.fileName), ViewColumn.Beside, options).webview.html = page;
  });
  drawing.stdin?.on("error", () => {}).end(document.getText());
}
