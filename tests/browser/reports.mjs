// Makes the reports that check.mjs reads, by running the debug binary.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

export const out = "target/browser";
const start = (args) => spawn("target/debug/relay-conformance", args, { stdio: ["ignore", "pipe", "inherit"] });

// The report as JSON, with the `url` of its page.
async function run(verdict, args) {
  const child = start(["run", "--report-dir", `${out}/${verdict}`, ...args]);
  const [said, [status]] = await Promise.all([text(child.stdout), once(child, "exit")]);
  assert.equal(status, { certified: 0, failed: 1, incomplete: 3 }[verdict], said);
  const report = JSON.parse(readFileSync(`${out}/${verdict}/report.json`));
  return { ...report, url: pathToFileURL(`${out}/${verdict}/report.html`).href };
}

// Runs against `upstream` through a proxy. `tamper` may change the `status` and `body` of each answer.
async function runTampered(upstream, tamper, verdict, args) {
  const proxy = createServer((asked, reply) => {
    const { method, url, headers } = asked;
    const forward = request(upstream + url, { method, headers }, async (given) => {
      const answer = { status: given.statusCode, body: await text(given) };
      tamper(answer, `${method} ${url}`);
      delete given.headers["content-length"];
      reply.writeHead(answer.status, given.headers).end(answer.body);
    });
    asked.pipe(forward).on("error", () => reply.destroy());
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const target = `http://127.0.0.1:${proxy.address().port}`;
  return run(verdict, ["--target", target, "--profile", "groups", ...args]).finally(() => proxy.close());
}

const BROKEN_CASES = [
  ...["invite-states/*-new-group", "invocation-errors", "members-can-be-looked-up", "invocation.single-use"],
  // Without its shortest case, this rule's story is long enough to be cut.
  ...["--skip", "/late-accept-new-group"],
];

function breakRules(answer, route) {
  answer.body = answer.body
    .replace("outside this agent's", "outside the agent's")
    .replace(/invocation belongs to an ended membership period|invocation_id must be a Relay invocation id/, "not allowed")
    .replace(/group agent \w+ require invocation_id/, "no invocation");
  if (route.endsWith("/accept") && answer.status === 409) answer.status = 404;
  if (route.startsWith("GET /v1/users/")) answer.body = answer.body.replace(/"name":"[^"]*"/, '"name":7');
}

// The one 503 earns a warning that has nothing to do with the clock.
function hideClock() {
  let isBusy = true;
  return (answer, route) => {
    if (route.endsWith("/capabilities")) {
      const { actions, ...rest } = JSON.parse(answer.body);
      answer.body = JSON.stringify({ ...rest, clock: "none", actions: actions.filter((name) => name !== "clock.advance") });
    } else if (isBusy && route.startsWith("GET /v1/groups/invites/")) {
      isBusy = false;
      answer.status = 503;
      answer.body = JSON.stringify({ error: { code: "temporarily_unavailable", message: "busy" } });
    }
  };
}

export async function makeReports() {
  execFileSync("cargo", ["build", "--quiet"], { stdio: "inherit" });
  const server = start(["serve"]);
  process.on("exit", () => server.kill());
  const [line] = await once(createInterface(server.stdout), "line");
  const upstream = line.replace("listening ", "");
  const [failed, incomplete, certified] = await Promise.all([
    runTampered(upstream, breakRules, "failed", BROKEN_CASES),
    runTampered(upstream, hideClock(), "incomplete", ["invite-deadlines", "invite-retries"]),
    run("certified", ["--reference", "--profile", "delivery"]),
  ]).finally(() => server.kill());
  return { failed, incomplete, certified };
}
