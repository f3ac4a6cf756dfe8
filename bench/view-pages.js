// Serves the view of the current folder, and prints the seconds that each of some [path, expected text] pairs takes.
import assert from 'node:assert/strict';
import { openWorkspace, serveView } from '../dist/index.js';

const { url, close } = await serveView(() => openWorkspace(), { port: 0 });
const seconds = [];
for (const [path, expected] of JSON.parse(process.argv[2])) {
  const start = performance.now();
  const page = await (await fetch(new URL(path, url))).text();
  seconds.push((performance.now() - start) / 1000);
  assert.ok(page.includes(expected), `${path} lacks ${expected}`);
}
await close();
console.log(JSON.stringify(seconds));
