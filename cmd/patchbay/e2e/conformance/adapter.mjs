// Plays one scenario of the MCP conformance suite with ordinary `patchbay mcp`
// commands, and prints "finished" if each of them ended as it should.
//
//   conformance client --command "node adapter.mjs" --suite all
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const scenario = process.env.MCP_CONFORMANCE_SCENARIO;
const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");
const folder = mkdtempSync(join(tmpdir(), "patchbay-conformance-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));

const env = {
  ...process.env,
  PATCHBAY_CONFIG_DIR: join(folder, "config"),
  PATCHBAY_KEYRING: "off",
  BROWSER: "curl -sL -o /dev/null", // the suite's login page redirects at once
  CLIENT_SECRET: context.client_secret,
};

function run(...args) {
  const { status, stdout, stderr } = spawnSync("patchbay", ["mcp", ...args], { cwd: folder, env, encoding: "utf8" });
  console.error(`$ patchbay mcp ${args.join(" ")}\n${stderr}[exit ${status}]`);
  return { status, stdout };
}
function mcp(...args) {
  const { status, stdout } = run(...args);
  if (status !== 0) process.exit(1);
  return stdout;
}
function refused(...args) {
  if (![1, 3].includes(run(...args).status)) process.exit(1);
}
const list = (kind) => JSON.parse(mcp(kind, "suite", "--json"));
const call = (tool, args = {}, ...flags) => mcp("call", "suite", tool, JSON.stringify(args), ...flags);

function oauth() {
  if (scenario === "auth/basic-cimd") return { clientMetadataUrl: "https://conformance-test.local/client-metadata.json" };
  if (!context.client_id) return undefined;
  const settings = { clientId: context.client_id };
  if (scenario.startsWith("auth/client-credentials")) settings.grant = "client_credentials";
  if (context.client_secret) settings.clientSecretEnv = "CLIENT_SECRET";
  if (context.private_key_pem) writeFileSync((settings.privateKeyFile = join(folder, "key.pem")), context.private_key_pem);
  return settings;
}

// The first pattern that matches the scenario's name says what a person would do.
const plays = [
  [/^tools_call$/, () => call("add_numbers", { a: 5, b: 3 })],
  [/^elicitation-/, () => call("test_client_elicitation_defaults", {}, "--answer", "{}")],
  [/^sse-retry$/, () => call("test_reconnection")],
  [/^auth\/(.*-mismatch|iss-(supported-missing|wrong-issuer|unexpected|normalized)|scope-retry-limit)$/, () => refused("call", "suite", "test-tool", "--login")],
  [/^auth\//, () => call("test-tool", {}, "--login")],
  [/^sep-2322-/, () => {
    for (const tool of ["echo_state", "no_state", "unrelated", "no_result_type"]) call(`test_mrtr_${tool}`, {}, "--answer", '{"confirmed":true}');
  }],
  [/^http-standard-headers$/, () => {
    call(list("tools")[0].tool);
    mcp("read", "suite", list("resources")[0].uri);
    mcp("prompt", "suite", "test_prompt");
  }],
  [/^http-custom-headers$/, () => context.toolCalls.forEach((next) => call(next.name, next.arguments, "--no-validate"))],
  [/^http-invalid-tool-headers$/, () => list("tools").forEach(({ tool }) => call(tool, { region: "us-west1" }, "--no-validate"))],
  [/^json-schema-2020-12-/, () => call("json_schema_echo", { schema: list("tools").find(({ tool }) => tool === "json_schema_2020_12_tool").inputSchema })],
  [/^sep-2640-client-verify-/, () => refused("skill", "suite", "pdf-processing")],
  [/^sep-2640-/, () => list("skills")],
  [/./, () => list("tools")],
];

mcp("add-json", "suite", JSON.stringify({ type: "http", url: process.argv.at(-1), oauth: oauth() }));
plays.find(([pattern]) => pattern.test(scenario))[1]();
console.log("finished");
