// client.cjs MODULES TESTCELL REPO CALLS: lists the tools and makes the calls, with the official SDK.
const { createRequire } = require('node:module');

const [modules, command, repo, calls] = process.argv.slice(2);
const load = createRequire(`${modules}/`);
const { Client } = load('@modelcontextprotocol/sdk/client/index.js');
const { StdioClientTransport } = load('@modelcontextprotocol/sdk/client/stdio.js');

async function main() {
  const client = new Client({ name: 'test', version: '1' });
  const args = ['mcp', '--apply', repo];
  await client.connect(new StdioClientTransport({ command, args, env: process.env }));
  const seen = { tools: (await client.listTools()).tools, results: [], progress: [] };
  const options = { onprogress: (step) => seen.progress.push(step.message), timeout: 240000 };
  for (const call of JSON.parse(calls)) {
    seen.results.push(await client.callTool(call, undefined, options));
  }
  await client.close();
  console.log(JSON.stringify(seen));
}

main();
