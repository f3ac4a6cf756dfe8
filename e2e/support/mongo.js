import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MongoClient } from 'mongodb';
import { freePort, HOST, installed, startServer } from './server.js';

/** Starts a throwaway server. It needs no login, and takes the fail points that stand in for a bad network. */
export async function startMongo() {
  const folder = mkdtempSync(join(tmpdir(), 'das-mongo-'));
  const port = await freePort();
  const listen = ['--port', port, '--bind_ip', HOST, '--nounixsocket'];
  const settings = [
    '--dbpath',
    folder,
    '--wiredTigerCacheSizeGB',
    1,
    '--quiet',
    '--setParameter',
    'enableTestCommands=1',
  ];
  const args = [...listen, ...settings, '--logpath', join(folder, 'log')].map(String);
  const server = await startServer(installed('mongodb', 'mongod'), args, port);
  const client = new MongoClient(`mongodb://${HOST}:${port}`);
  return {
    url: (database) => `mongodb://${HOST}:${port}/${database}`,
    database: (name) => client.db(name),
    /** Makes das's own commands fail, as `configureFailPoint` describes. */
    fail: (mode, data) =>
      client.db('admin').command({ configureFailPoint: 'failCommand', mode, data: { ...data, appName: 'das' } }),
    async stop() {
      await client.close();
      await server.stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
