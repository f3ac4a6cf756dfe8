import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { project } from '../test/support/project.js';
import { startMysql } from './support/mysql.js';
import { filesHolding } from './support/shop.js';

function selfSigned(names) {
  const folder = mkdtempSync(join(tmpdir(), 'das-certificate-'));
  const request = `req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=shop -addext subjectAltName=${names} -keyout key -out crt`;
  execFileSync('openssl', request.split(' '), { cwd: folder, stdio: 'pipe' });
  const [key, crt] = ['key', 'crt'].map((name) => readFileSync(join(folder, name)));
  rmSync(folder, { recursive: true });
  return { key, crt };
}

const PASSWORD = 'p@ss:/#$%20 é';
const certificates = { byAddress: selfSigned('IP:127.0.0.1'), byName: selfSigned('DNS:localhost') };
const withTls = (files) => ({
  files,
  options: (folder) => [`--ssl-ca=${folder}/crt`, `--ssl-cert=${folder}/crt`, `--ssl-key=${folder}/key`],
});
const servers = {};
beforeAll(async () => {
  [servers.plain, servers.byAddress, servers.byName] = await Promise.all([
    startMysql('mariadb', { options: () => ['--skip-ssl'] }),
    startMysql('mysql', withTls(certificates.byAddress)),
    startMysql('mariadb', withTls(certificates.byName)),
  ]);
  for (const server of Object.values(servers)) {
    await server.query(
      undefined,
      `DELETE FROM mysql.user WHERE user = ''; FLUSH PRIVILEGES;
       CREATE DATABASE shop; CREATE TABLE shop.items (id int); INSERT INTO shop.items VALUES (1);
       CREATE USER reader IDENTIFIED BY '${PASSWORD}'; CREATE USER encrypted REQUIRE SSL; CREATE USER certified REQUIRE X509;
       GRANT SELECT ON shop.* TO reader, encrypted, certified`,
    );
  }
});
afterAll(() => Promise.all(Object.values(servers).map((server) => server.stop())));

async function land(url, user, password = user === 'reader' ? PASSWORD : '') {
  const shop = project({ url, env: { SHOP__USERNAME: user, SHOP__PASSWORD: password } });
  for (const [name, { key, crt }] of Object.entries(certificates)) {
    shop.write(`${name}.crt`, crt);
    shop.write(`${name}.key`, key);
  }
  shop.write('empty.crt', '');
  shop.contract('items', { id: 'integer' });
  return { ...(await shop.land()), root: shop.root };
}
const at = (server, query) => `mysql+pymysql://127.0.0.1:${servers[server].port}/shop?${query}`;

test.for([
  ['plain', 'charset=latin1', 'reader'],
  ['byAddress', '', 'reader'],
  ['byAddress', 'ssl_disabled=true', 'reader'],
  ['byAddress', '', 'encrypted'],
  ['byAddress', 'ssl-mode=REQUIRED&tls_version=TLSv1.3', 'encrypted'],
  ['byAddress', 'ssl_ca=byAddress.crt', 'encrypted'],
  ['byAddress', 'ssl_cert=byAddress.crt&ssl_key=byAddress.key', 'certified'],
  ['byName', 'sslMode=VERIFY_CA&ssl_ca=byName.crt', 'encrypted'],
  ['byName', 'ssl_ca=byName.crt&ssl_check_hostname=false', 'encrypted'],
])('the server %s is read with ?%s by the user %s', async ([server, query, user]) => {
  const { problems, counts, root } = await land(at(server, query), user);
  expect({ problems, counts }).toEqual({ problems: [], counts: { landed: 1 } });
  expect(filesHolding(root, PASSWORD)).toEqual([]);
});

test.for([
  ['plain', 'ssl=true', 'DAS501', /does not support secure/],
  ['plain', 'ssl_mode=preferred&ssl_ca=byName.crt', 'DAS501', /does not support secure/],
  ['byAddress', 'ssl_mode=disabled', 'DAS501', /Access denied/],
  ['byAddress', 'ssl_verify_cert=true', 'DAS501', /self.signed/],
  ['byAddress', 'ssl_mode=required&ssl_ca=byName.crt', 'DAS501', /self.signed/],
  ['byName', 'ssl_ca=byName.crt', 'DAS501', /IP: 127.0.0.1 is not in the cert/],
  ['plain', 'ssl_mode=verify_ca', 'DAS303', /needs ssl_ca/],
  ['plain', 'ssl_mode=sure', 'DAS303', /must be one of/],
  ['plain', 'ssl_disabled=true&ssl_mode=required', 'DAS303', /both asks for TLS and turns it off/],
  ['plain', 'ssl_capath=certs', 'DAS303', /parameter ssl_capath/],
  ['plain', 'ssl_ca=none.crt', 'DAS303', /none.crt/],
  ['plain', 'ssl_mode=verify_ca&ssl_ca=empty.crt', 'DAS303', /ssl_ca is empty/],
  ['plain', 'ssl_mode=required&sslMode=disabled', 'DAS303', /given twice/],
])('the server %s is refused with ?%s', async ([server, query, code, message]) => {
  const { problems } = await land(at(server, query), 'encrypted');
  expect(problems).toMatchObject([{ code, message: expect.stringMatching(message) }]);
});

test('a socket needs no host', async () => {
  const { problems, counts } = await land(
    `mariadb+mariadbconnector:///shop?unix_socket=${servers.plain.socket}`,
    'reader',
  );
  expect({ problems, counts }).toEqual({ problems: [], counts: { landed: 1 } });
});

test('a wrong password points to .env, and is not shown', async () => {
  const { problems } = await land(at('byAddress', ''), 'reader', 'not-the-one');
  expect(problems).toMatchObject([{ code: 'DAS501', help: expect.stringContaining('SHOP__PASSWORD') }]);
  expect(JSON.stringify(problems)).not.toContain('not-the-one');
});

test('a user who may have two connections loads more tables and slices than that', async () => {
  const tables = ['a', 'b', 'c', 'd', 'e'];
  await servers.plain.query(
    undefined,
    `CREATE DATABASE books; USE books; CREATE USER rationed WITH MAX_USER_CONNECTIONS 2; GRANT SELECT ON books.* TO rationed;
     ${tables.map((name) => `CREATE TABLE ${name} (PRIMARY KEY (id)) SELECT seq AS id FROM seq_1_to_40`).join(';')}`,
  );
  const shop = project({ url: servers.plain.url('books'), env: { SHOP__USERNAME: 'rationed', SHOP__PASSWORD: '' } });
  for (const name of tables) shop.contract(name, { id: 'integer' }, { key: ['id'], slices: { rows: 10 } });
  const { problems, resources } = await shop.land();
  expect([problems, resources.map(({ counts }) => counts.landed)]).toEqual([[], tables.map(() => 40)]);
});
