// Checks report.html in headless Chromium, and leaves its reports and screenshots in target/browser.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { makeReports, out } from "./reports.mjs";

const WIDTHS = { desktop: 1100, phone: 360 };
const { failed, incomplete, certified } = await makeReports();

const byId = (page, id) => page.locator(`[id="${id}"]`);
const style = (element, name) => element.evaluate((it, name) => getComputedStyle(it)[name], name);
const green = (page) => style(page.locator("tr.passed .tag").first(), "color");
const shownRules = (page) => page.locator("tbody tr:not([hidden])").evaluateAll((rows) => rows.map((row) => row.id));
const casesOf = (report, rule) => report.cases.filter((it) => it.covers?.includes(rule.id));

// Waits until a card or row is open, outlined, and starts on the screen.
async function landsOn(page, id) {
  await page.waitForFunction((id) => {
    const it = document.getElementById(id);
    const { top, height } = it.getBoundingClientRect();
    return it.open && height > 0 && top >= 0 && top < innerHeight && getComputedStyle(it).outlineStyle === "solid";
  }, id);
}

async function aPassedRuleNamesItsCases(open) {
  const page = await open(certified);
  const [rule] = certified.requirements.toSorted((a, b) => b.cases - a.cases);
  const names = casesOf(certified, rule).map((it) => it.name);
  const row = byId(page, `rule-${rule.id}`);
  await row.locator("summary").click();
  assert.deepEqual(await row.locator("li:visible").allTextContents(), names);
  await row.locator("summary").click();
  await page.fill("#search", names.at(-1));
  assert.ok(await row.getByText(names.at(-1), { exact: true }).isVisible());
  assert.ok((await shownRules(page)).length < certified.requirements.length);
}

async function aWrongWordIsMarked(open) {
  const page = await open(failed);
  const card = byId(page, "finding-invocation.scope");
  assert.match(await card.locator(".expected").innerText(), /^expected: .* outside this agent's/);
  assert.match(await card.locator(".actual").innerText(), /^actual: .* outside the agent's/);
  assert.deepEqual(await card.locator(".diff mark").allInnerTexts(), ["this", "the"]);
  const inGreen = (all, green) => all.filter((it) => getComputedStyle(it).color === green).map((it) => it.closest("[class]").className);
  assert.deepEqual(new Set(await card.locator("*").evaluateAll(inGreen, await green(page))), new Set(["expected"]));
}

async function aLinkOpensItsFinding(open) {
  const sixth = failed.findings.filter((it) => !it.same_cause_as)[5];
  const ofSchema = failed.findings.find((it) => /:.*\//.test(it.id));
  const follower = failed.findings.find((it) => it.same_cause_as);
  const links = [[sixth, sixth.id], [ofSchema, ofSchema.id], [ofSchema, encodeURIComponent(ofSchema.id)], [follower, follower.id]];
  for (const [finding, fragment] of links) {
    const id = `finding-${finding.same_cause_as ?? finding.id}`;
    const page = await open(failed, `#finding-${fragment}`);
    await landsOn(page, id);
    assert.equal(await byId(page, id).getByRole("link", { name: "link", exact: true }).evaluate((it) => it.href), `${failed.url}#${id}`);
  }
  const page = await open(failed);
  assert.ok(!(await byId(page, `finding-${sixth.id}`).evaluate((it) => it.open)));
  await byId(page, `finding-${follower.same_cause_as}`).locator("> summary").click();
  await byId(page, `rule-${follower.id}`).locator("code a").click();
  await landsOn(page, `finding-${follower.same_cause_as}`);
}

async function theButtonsCopy(open) {
  const page = await open(failed, "#finding-schema:user:/user/name");
  await page.click(":target summary:text-is('Reproduce')");
  for (const index of [0, 1]) {
    const button = page.locator(":target button").nth(index);
    await button.click();
    assert.equal(await button.textContent(), "Copied");
    const shown = await button.evaluate((it) => it.previousElementSibling.textContent);
    assert.equal((await page.evaluate(() => navigator.clipboard.readText())).trimEnd(), shown.trimEnd());
  }
}

async function aCardTellsItsStory(open) {
  const page = await open(failed, "#finding-invite.expired-late-accept");
  const card = page.locator(":target");
  const [cut, ...steps] = await card.locator(".story li:visible").allInnerTexts();
  const earlier = Number(cut.match(/^… after (\d+) earlier act/)[1]);
  assert.deepEqual(steps.map((step) => parseInt(step)), steps.map((_, index) => earlier + index + 1));
  assert.match(await card.locator(".story .here").innerText(), /accepts .* -> 404$/);
  assert.equal(await card.locator(".actual mark").innerText(), "404");
  assert.equal(await card.locator(".source mark").last().innerText(), "409");
  assert.match(await byId(page, "finding-invocation.scope").locator(".story").innerText(), /^1\. /);

  const { name } = failed.cases.find((it) => it.exchanges?.length >= 24);
  await page.goto(`${failed.url}#case-${name}`);
  await landsOn(page, `case-${name}`);
  assert.match(await page.innerText(":target"), /Only its last requests are kept/);
}

async function theCauseStandsByTheVerdict(open) {
  const page = await open(incomplete);
  const cause = await page.locator("header").getByText(/clock\.advance.*--real-time/).boundingBox();
  const warning = await page.locator("p.card", { hasText: "503" }).boundingBox();
  assert.ok(cause.y + cause.height < Math.min(warning.y, page.viewportSize().height));
}

async function aPartlyRunRuleGivesBothCounts(open) {
  const page = await open(incomplete);
  const tags = new Set();
  for (const rule of incomplete.requirements.filter((it) => it.result === "not_run")) {
    const ran = casesOf(incomplete, rule).filter((it) => it.outcome !== "not_run").length;
    const tag = ran ? "partly run" : "not run";
    const words = new RegExp(`^${tag}\\s.*\\s${ran} of ${rule.cases} cases? ran: needs the action clock.advance`, "s");
    assert.match((await byId(page, `rule-${rule.id}`).innerText()).trim(), words);
    tags.add(tag);
  }
  assert.equal(tags.size, 2);
}

async function theFilterHoldsAfterBack(open) {
  const page = await open(failed);
  for (const words of ["single-use", "USE single", "single use"]) {
    await page.fill("#search", words);
    assert.ok((await shownRules(page)).includes("rule-invocation.single-use"), words);
  }
  await page.fill("#search", "invocation 403");
  const found = await shownRules(page);
  await page.selectOption("#result", "failed");
  const kept = await shownRules(page);
  assert.ok(0 < kept.length && kept.length < found.length && found.length < failed.requirements.length);
  await page.goto("about:blank");
  await page.goBack();
  await page.waitForSelector(`#count:text-is("${kept.length} of ${failed.requirements.length}")`);
  assert.deepEqual(await shownRules(page), kept);
}

async function theDiagramIsReadable(open) {
  const page = await open(failed);
  assert.match(await page.innerText("#selection"), /groups; only: invite-states/);
  assert.match(await page.innerText("#legend"), /green one passed/);
  const arrows = page.locator(":is(.chart, .arrows) a:visible");
  assert.equal(await arrows.count(), failed.requirements.filter((it) => it.transition).length);
  const labels = await page.locator(".chart a text:visible, .arrows a:visible").evaluateAll((all) =>
    all.map((it) => {
      const { fontSize, fill, color } = getComputedStyle(it);
      const scale = it.getScreenCTM?.().a;
      return { text: it.textContent, size: parseFloat(fontSize) * (scale ?? 1), colour: scale ? fill : color };
    }),
  );
  const good = await green(page);
  for (const { text, size, colour } of labels) assert.ok(size >= 12 && (colour === good) !== text.endsWith("failed"), text);

  // A link also reaches a rule that the filter hides.
  await page.fill("#search", "no such rule");
  await arrows.filter({ hasText: "failed" }).first().click();
  await landsOn(page, "rule-invite.pending-change-of-mind");
}

async function aDocsLinkEndsInItsLine(open) {
  const page = await open(failed);
  const links = await page.locator("a[href*='openapi.yaml']").evaluateAll((all) => all.map((it) => it.href));
  assert.ok(links.length > 0);
  for (const link of links) assert.match(link, /openapi\.yaml#L\d+$/);
}

async function theKeyboardIsEnough(open) {
  const page = await open(failed);
  await page.focus("nav a[href='#requirements']");
  for (const key of ["Enter", "Tab", "Tab", "f"]) await page.keyboard.press(key);
  assert.equal((await shownRules(page)).length, failed.requirements.filter((it) => it.result === "failed").length);
  await page.keyboard.press("Shift+Tab");
  await page.keyboard.type("zzz");
  assert.deepEqual(await shownRules(page), []);
  await page.press("#timelines + details > summary", "Enter");
  assert.ok(await page.locator("#timelines + details li").first().isVisible());
}

async function everyPageIsSound(open, device) {
  for (const report of [failed, incomplete, certified]) {
    const page = await open(report);
    assert.equal(await page.textContent("h1"), report.verdict);
    await page.screenshot({ path: `${out}/${report.verdict}-${device}.png` });
    const leadNowhere = (all) => all.map((it) => it.getAttribute("href")).filter((href) => !document.getElementById(href.slice(1)));
    assert.deepEqual(await page.locator("a[href^='#']").evaluateAll(leadNowhere), []);
    await page.locator("details").evaluateAll((all) => all.forEach((it) => (it.open = true)));
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "the page scrolls sideways");
  }
}

async function everyPageIsAccessible(open) {
  for (const report of [failed, incomplete]) {
    const page = await open(report);
    // axe is slow, so it gets one of each kind of row, card and line.
    const repeats = "tr.passed + .passed, tr.failed + .failed, tr.not_run + .not_run, details.card + details, li:not(.here) + li:not(.here)";
    await page.locator(repeats).evaluateAll((all) => all.forEach((it) => it.remove()));
    await page.locator("details").evaluateAll((all) => all.forEach((it) => (it.open = true)));
    await page.evaluate(axe.source);
    for (const colorScheme of ["light", "dark"]) {
      await page.emulateMedia({ colorScheme });
      const runOnly = colorScheme === "light" ? ["wcag2a", "wcag2aa"] : ["color-contrast"];
      const { violations } = await page.evaluate((runOnly) => axe.run({ runOnly, resultTypes: ["violations"] }), runOnly);
      assert.deepEqual(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), []);
    }
  }
}

const checks = [
  aPassedRuleNamesItsCases,
  aWrongWordIsMarked,
  aLinkOpensItsFinding,
  theButtonsCopy,
  aCardTellsItsStory,
  theCauseStandsByTheVerdict,
  aPartlyRunRuleGivesBothCounts,
  theFilterHoldsAfterBack,
  theDiagramIsReadable,
  aDocsLinkEndsInItsLine,
  theKeyboardIsEnough,
  everyPageIsSound,
  everyPageIsAccessible,
];
const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"]).toString().trim();
const browser = await chromium.launch({ executablePath });
for (const [device, width] of Object.entries(WIDTHS)) {
  const page = await browser.newPage({ viewport: { width, height: 760 }, permissions: ["clipboard-read"] });
  page.setDefaultTimeout(10_000);
  const surprises = [];
  page.on("request", (request) => request.isNavigationRequest() || surprises.push(request.url()));
  page.on("pageerror", (error) => surprises.push(error.message));
  // A fresh load, as in a new tab.
  async function open(report, fragment = "") {
    await page.goto("about:blank");
    await page.goto(report.url + fragment);
    await page.waitForSelector("#count:not(:empty)");
    return page;
  }
  for (const check of checks) {
    try {
      await check(open, device);
      assert.deepEqual(surprises.splice(0), []);
      console.log(`ok   ${device}: ${check.name}`);
    } catch (error) {
      console.log(`FAIL ${device}: ${check.name}\n${error.stack}`);
      process.exitCode = 1;
    }
  }
}
await browser.close();
