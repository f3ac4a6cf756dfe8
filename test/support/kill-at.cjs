// Kills its process just before a file is named or removed. KILL_AT counts such steps, or is how the file's name ends.
const fs = require('node:fs');

const { KILL_AT } = process.env;
let left = Number(KILL_AT);
for (const [owner, name] of [
  [fs, 'linkSync'],
  [fs, 'renameSync'],
  [fs, 'rmSync'],
  [fs.promises, 'rm'],
]) {
  const original = owner[name];
  owner[name] = (...args) => {
    if (Number.isNaN(left) ? args.some((path) => String(path).endsWith(KILL_AT)) : --left === 0)
      process.kill(process.pid, 'SIGKILL');
    return original(...args);
  };
}
require('node:module').syncBuiltinESMExports();
