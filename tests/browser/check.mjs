// Checks report.html in headless Chromium, and leaves screenshots in target/browser.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";

const out = "target/browser";
// Merging one report renders it again, with today's template. Its verdict is `failed`.
assert.throws(
  () => execFileSync("cargo", ["run", "-q", "--", "merge", "reports/example/report.json", "--report-dir", out]),
  { status: 1 },
);
const url = pathToFileURL(resolve(out, "report.html")).href;
const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"]).toString().trim();
const browser = await chromium.launch({ executablePath });

for (const colorScheme of ["light", "dark"]) {
  for (const [device, width] of [["desktop", 1100], ["phone", 360]]) {
    const page = await browser.newPage({ colorScheme, viewport: { width, height: 760 } });
    const surprises = [];
    page.on("request", (request) => request.url() === url || surprises.push(request.url()));
    page.on("pageerror", (error) => surprises.push(error.message));
    await page.goto(url);
    assert.equal(await page.textContent("h1"), "failed");
    await page.screenshot({ path: `${out}/${device}-${colorScheme}.png` });
    await page.locator("#legend + div").screenshot({ path: `${out}/${device}-${colorScheme}-states.png` });
    const colour = (result) => page.locator(`svg a.${result} path`).first().evaluate((path) => getComputedStyle(path).stroke);
    assert.notEqual(await colour("failed"), await colour("passed"));

    // By keyboard alone: follow a link to the requirements, filter them, and open a timeline.
    const rows = () => page.locator("tbody tr:visible").count();
    const all = await rows();
    await page.focus("nav a[href='#requirements']");
    for (const key of ["Enter", "Tab", "Tab", "f"]) await page.keyboard.press(key);
    assert.equal(await rows(), await page.locator("tbody tr.failed").count());
    assert.ok((await rows()) > 0 && (await rows()) < all);
    await page.keyboard.press("Shift+Tab");
    await page.keyboard.type("no such rule");
    assert.equal(await rows(), 0);
    await page.fill("#search", "");
    await page.focus("#timelines + details > summary");
    await page.keyboard.press("Enter");
    assert.ok(await page.locator("#timelines + details li").first().isVisible());
    await page.screenshot({ path: `${out}/${device}-${colorScheme}-timeline.png` });

    // Words match in any order, and so do the names of a rule's cases.
    await page.selectOption("#result", "");
    for (const words of ["membership ended", "every-removal-ends"]) {
      await page.fill("#search", words);
      assert.ok(await page.locator("[id='rule-invocation.ended-membership']").isVisible(), words);
    }
    const filtered = await rows();
    await page.goto("about:blank");
    await page.goBack();
    await page.waitForFunction((count) => document.querySelectorAll("tbody tr:not([hidden])").length === count, filtered);
    await page.fill("#search", "");

    // Only what is right is green, and the words that differ are marked.
    const reworded = page.locator("[id='finding-invocation.ended-membership']");
    assert.match(await reworded.locator(".expected").first().textContent(), /^expected: /);
    assert.ok((await reworded.locator(".actual mark").count()) > 0);
    assert.equal(await reworded.locator(".expected").first().evaluate((line) => getComputedStyle(line).color), await colour("passed"));
    assert.match(await page.textContent("#selection"), /groups/);
    assert.ok((await page.locator("svg").boundingBox()).width <= width);

    const tab = await browser.newPage();
    await tab.goto(`${url}#${await page.locator("#timelines ~ details").last().getAttribute("id")}`);
    await tab.waitForSelector("details[open]:target");
    await tab.close();

    await page.evaluate(() => document.querySelectorAll("details").forEach((details) => (details.open = true)));
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "the page scrolls sideways");
    await page.evaluate(axe.source);
    const { violations } = await page.evaluate(() => axe.run({ runOnly: ["wcag2a", "wcag2aa"] }));
    assert.deepEqual(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), []);
    assert.deepEqual(surprises, []);
    console.log(`report.html on a ${device}, ${colorScheme}: ok`);
  }
}
await browser.close();
