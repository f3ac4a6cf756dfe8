import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { freePort, HOST, startServer } from './server.js';

const MODULES = fileURLToPath(new URL('../node_modules', import.meta.url));

/** SAP CAP, serving one model over v4 and v2. `data` holds a CSV text for each entity that starts with rows. */
export async function startCap(model, data) {
  const [folder, port] = [mkdtempSync(join(tmpdir(), 'das-cap-')), await freePort()];
  mkdirSync(join(folder, 'srv/data'), { recursive: true });
  symlinkSync(MODULES, join(folder, 'node_modules'));
  const files = {
    'package.json': JSON.stringify({
      dependencies: { '@sap/cds': '*', '@cap-js/sqlite': '*', '@cap-js-community/odata-v2-adapter': '*' },
      cds: {
        requires: { auth: 'dummy', db: { kind: 'sqlite', driver: 'sql.js', credentials: { url: ':memory:' } } },
        features: { ieee754compatible: true },
        cov2ap: { plugin: true, target: `http://${HOST}:${port}` },
      },
    }),
    // CAP has no setting for the address, and would listen on all of them.
    'local.cjs': `const { prototype } = require('node:net').Server;
      const { listen } = prototype;
      prototype.listen = function (port) { return listen.call(this, port, '${HOST}'); };`,
    'srv/model.cds': model,
    ...Object.fromEntries(Object.entries(data).map(([entity, csv]) => [`srv/data/${entity}.csv`, csv])),
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const serve = join(MODULES, '@sap/cds/bin/serve.js');
  const args = ['-r', './local.cjs', serve, 'all', '--in-memory', '--port', String(port)];
  const server = await startServer(process.execPath, args, port, {
    cwd: folder,
    env: { ...process.env, NODE_ENV: 'development' },
  });
  return {
    origin: `http://${HOST}:${port}`,
    async stop() {
      await server.stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
