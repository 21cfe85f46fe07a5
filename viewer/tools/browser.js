// What the tests, the benchmark and the screenshot share.

import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

export const root = fileURLToPath(new URL("../..", import.meta.url));

/** @param {...(string | number)} words */
export function zonetrace(...words) {
  const program = process.env.ZONETRACE ?? join(root, "build/release/zonetrace");
  return execFileSync(program, words.map(String), {
    encoding: "utf8",
    maxBuffer: 1 << 28,
    stdio: ["ignore", "pipe", "pipe"],
  });
}

/** A folder that goes when this process does. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "zonetrace-viewer-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  return folder;
}

/** The one that CHROMIUM names, or else the one on the PATH. */
export function launchChromium() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((folder) => join(folder, name)),
  );
  const executablePath = process.env.CHROMIUM ?? candidates.find(existsSync);
  if (!executablePath) throw new Error("there is no chromium on the PATH; install it, or name it in CHROMIUM");
  const args = [
    "--disable-gpu",
    "--disable-lcd-text",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ];
  return chromium.launch({ executablePath, args });
}

/**
 * Waits until what was asked for has been drawn.
 * @param {import("playwright-core").Page} page
 */
export function settled(page) {
  return page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
}
