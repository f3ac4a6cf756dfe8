import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { AwsClient } from 'aws4fetch';
import { freePort, HOST, installed, startServer } from './server.js';

const AZURITE = fileURLToPath(new URL('../node_modules/azurite/dist/src/blob/main.js', import.meta.url));

/** `url` gives a new, empty folder each time. `env` is what das needs to reach it, at another port if one is given. */
function served(scheme, server, port, envAt) {
  let folders = 0;
  return { ...server, port, env: envAt(port), envAt, url: () => `${scheme}://das/folder-${++folders}` };
}

/** MinIO, with the bucket `das`. */
export async function startMinio() {
  const [port, folder] = [await freePort(), mkdtempSync(join(tmpdir(), 'das-minio-'))];
  const [accessKeyId, secretAccessKey] = ['das-test', `s/${randomBytes(18).toString('base64')}+`];
  const env = {
    HOME: folder,
    MINIO_UPDATE: 'off',
    MINIO_BROWSER: 'off',
    MINIO_ROOT_USER: accessKeyId,
    MINIO_ROOT_PASSWORD: secretAccessKey,
  };
  const args = ['server', join(folder, 'data'), '--address', `${HOST}:${port}`];
  const server = await startServer(installed('minio', 'minio'), args, port, { env });
  const stop = () => server.stop().then(() => rmSync(folder, { recursive: true, force: true }));
  const client = new AwsClient({ accessKeyId, secretAccessKey, service: 's3', retries: 0 });
  const request = (path, init) => client.fetch(`http://${HOST}:${port}/${path}`, init);
  // It listens before it is ready.
  while ((await request('das', { method: 'PUT' })).status === 503) await sleep(100);
  return served('s3', { ...server, stop, request, secret: secretAccessKey }, port, (at) => ({
    AWS_ENDPOINT_URL: `http://${HOST}:${at}`,
    AWS_ACCESS_KEY_ID: accessKeyId,
    AWS_SECRET_ACCESS_KEY: secretAccessKey,
  }));
}

/** Azurite, with the account `dastest` and its container `das`. */
export async function startAzurite() {
  const [port, key] = [await freePort(), randomBytes(32).toString('base64')];
  const flags = ['--inMemoryPersistence', '--disableTelemetry', '--skipApiVersionCheck', '--silent'];
  const args = [AZURITE, '--blobHost', HOST, '--blobPort', String(port), ...flags];
  const { stop } = await startServer(process.execPath, args, port, { env: { AZURITE_ACCOUNTS: `dastest:${key}` } });
  const connection = (at) =>
    `DefaultEndpointsProtocol=http;AccountName=dastest;AccountKey=${key};BlobEndpoint=http://${HOST}:${at}/dastest`;
  const { BlobServiceClient } = await import('@azure/storage-blob');
  const container = BlobServiceClient.fromConnectionString(connection(port)).getContainerClient('das');
  await container.create();
  return served('az', { stop, container, secret: key }, port, (at) => ({
    AZURE_STORAGE_CONNECTION_STRING: connection(at),
  }));
}
