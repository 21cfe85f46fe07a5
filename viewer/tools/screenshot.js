// Makes docs/viewer.png, the picture in the README. It needs pngquant, and looks best with the font Inter installed.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { launchChromium, root, scratchFolder, settled, zonetrace } from "./browser.js";
import { simulatedPhone } from "./simulated_phone.js";

const folder = scratchFolder();
const [trace, html] = [join(folder, "scroll.txt"), join(folder, "scroll.html")];
writeFileSync(trace, simulatedPhone(14_000));
zonetrace("view", trace, "--title", "scroll.txt (a simulated phone)", "-o", html);

const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1440, height: 940 }, deviceScaleFactor: 1.5 });
await page.goto(pathToFileURL(html).href);
await page.locator(".card", { hasText: "Missed frames" }).first().click();
await page.getByText("Pin these threads").click();
await page.getByText("Pin these threads").blur();
await page.mouse.move(0, 0);
await page.keyboard.press("s");
await settled(page);
const picture = await page.screenshot();
await browser.close();
writeFileSync(join(root, "docs/viewer.png"), execFileSync("pngquant", ["--nofs", "--strip", "-"], { input: picture }));
