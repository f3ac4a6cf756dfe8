import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { rootCertificates } from 'node:tls';
import methods from 'undici/lib/api/index.js';
import Dispatcher from 'undici/lib/dispatcher/dispatcher.js';
import EnvHttpProxyAgent from 'undici/lib/dispatcher/env-http-proxy-agent.js';
import { failure, messageOf } from '../../model/problem.ts';
import type { SourceContext } from '../../model/source.ts';

// As undici's own entry does, which takes a tenth of a second longer to load and sets the global dispatcher.
Object.assign(Dispatcher.prototype, methods);

type Caller = Pick<SourceContext, 'name' | 'root' | 'environment' | 'redact'> & { settings: { ca_file?: string } };

/** The connections of one source or alert, through the proxy that the environment names. */
export function dispatcherFor(context: Caller): Dispatcher {
  const variable = (name: string) => context.environment?.[name.toLowerCase()] || context.environment?.[name] || '';
  const proxy = (name: string) => variable(name).replace(/^(?!\w+:\/\/)(?=.)/, 'http://');
  const tls = { ca: authorities(context) };
  try {
    return new EnvHttpProxyAgent({
      httpProxy: proxy('HTTP_PROXY'),
      httpsProxy: proxy('HTTPS_PROXY'),
      noProxy: variable('NO_PROXY'),
      // Proxies seldom allow a tunnel to any port but 443.
      proxyTunnel: false,
      connect: tls,
      proxyTls: tls,
      headersTimeout: 0,
      bodyTimeout: 0,
    });
  } catch (error) {
    throw failure('badSetting', `HTTPS_PROXY or HTTP_PROXY cannot be used: ${context.redact(messageOf(error))}`, {
      help: 'write it like http://proxy:8080, with any special character of a password percent-encoded',
    });
  }
}

/** A private authority adds to the public ones, as the token server is often a public one. */
function authorities({ name, root, settings: { ca_file: file } }: Caller): string[] | undefined {
  if (file === undefined) return undefined;
  const pem = readFileSync(resolve(root, file), 'utf8');
  if (pem.includes('-----BEGIN CERTIFICATE-----')) return [...rootCertificates, pem];
  throw failure('badSetting', `${name}: ca_file ${file} holds no certificate in PEM form`, {
    help: 'export it as Base-64, or convert it with `openssl x509 -inform der`',
  });
}
