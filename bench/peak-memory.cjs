const { existsSync, readFileSync, writeSync } = require('node:fs');

const STATUS = '/proc/self/status';

// On Linux, maxRSS starts at that of the parent, and VmHWM does not.
process.on('exit', () => {
  const own = existsSync(STATUS) && /VmHWM:\s*(\d+)/.exec(readFileSync(STATUS, 'utf8'))?.[1];
  writeSync(3, String(own || process.resourceUsage().maxRSS));
});
