// Kills its process just before the KILL_AT-th change to a file's name: every step that lasts is one of these.
const fs = require('node:fs');

let left = Number(process.env.KILL_AT);
for (const [owner, name] of [
  [fs, 'linkSync'],
  [fs, 'renameSync'],
  [fs, 'rmSync'],
  [fs.promises, 'rm'],
]) {
  const original = owner[name];
  owner[name] = (...args) => {
    if (--left === 0) process.kill(process.pid, 'SIGKILL');
    return original(...args);
  };
}
require('node:module').syncBuiltinESMExports();
