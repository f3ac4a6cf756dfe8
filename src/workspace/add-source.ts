import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, resolve } from 'node:path';
import { normalizeEncoding } from '@exodus/bytes/encoding-lite.js';
import { stringify } from 'yaml';
import { variablePrefix } from '../model/names.ts';
import { failure } from '../model/problem.ts';
import { SOURCE_TYPES } from '../model/source.ts';
import { bucketType } from '../model/store.ts';
import { declareVariables } from './environment.ts';
import { isService, newService, type Refer, type ServiceOptions } from './new-service.ts';
import { hasLiteralSecret, type Login, splitLogin } from './secrets.ts';
import type { Workspace } from './settings.ts';
import { SOURCE_NAME, sourceFile, sourceNames } from './source-file.ts';
import { inferType, SCHEME, type SourceType, schemeSlip } from './source-type.ts';
import { ENCODING_HELP, shownPath } from './text-file.ts';
import { loginSpan, reference, withoutReferences } from './variables.ts';

export interface NewSource extends ServiceOptions {
  name: string;
  url: string;
  type?: SourceType;
  encoding?: string;
  /** The folder that a relative path was typed in. The default is the workspace's own. */
  from?: string;
}

export interface AddedSource {
  name: string;
  type: string;
  file: string;
  /** The variables that hold its login. */
  variables: string[];
}

/** Writes `_source.yml`. Credentials in the URL go to `.env`, and never into that file. */
export function addSource(workspace: Workspace, source: NewSource): AddedSource {
  const { name, url, encoding } = source;
  if (!SOURCE_NAME.test(name)) {
    throw failure('usage', `a source cannot be named ${name}`, {
      help: 'start with a letter, and use letters, digits, _ and -',
    });
  }
  const path = sourceFile(workspace, name);
  const twin = sourceNames(workspace).find((other) => variablePrefix(other) === variablePrefix(name));
  if (twin && existsSync(sourceFile(workspace, twin))) {
    throw failure('alreadyExists', `the source ${twin} already exists`, {
      place: shownPath(workspace.root, sourceFile(workspace, twin)),
    });
  }
  const slip = !isService(source.type ?? '') && schemeSlip(url, source.type);
  if (slip) throw failure('usage', slip.message, { help: slip.help });
  const type = source.type ?? inferType(url);
  if (!type)
    throw failure('usage', 'the URL does not tell what kind of source it is', {
      help: `${SCHEME.test(url) ? '' : 'a URL starts like postgres:// or https://; for anything else, '}add --type ${SOURCE_TYPES.join('|')}`,
    });
  if (type !== 'filesystem' && !SCHEME.test(url) && !url.startsWith('{{')) {
    throw failure('usage', `a source of type ${type} needs a URL`, {
      help: `write it like ${isService(type) ? 'https://host/path' : 'postgres://host:5432/database'}`,
    });
  }

  if (!isService(type) && source.auth) throw failure('usage', '--auth is for odata and openapi sources');
  if (encoding !== undefined && type !== 'filesystem') throw failure('usage', '--encoding is for filesystem sources');
  if (encoding !== undefined && !normalizeEncoding(encoding))
    throw failure('usage', `unknown encoding ${encoding}`, { help: ENCODING_HELP });

  const variables: Record<string, string> = {};
  const refer = (suffix: string, value = '') => {
    const variable = variablePrefix(name) + suffix.replace(/\W/g, '_').toUpperCase();
    variables[variable] ||= value;
    return reference(variable);
  };
  const settings = isService(type)
    ? newService(type, typedLogin(url), source, refer)
    : {
        endpoint: withLogin(type, type === 'filesystem' ? fromRoot(workspace, source) : url, refer),
        encoding,
        spec: { kind: type },
        auth: { type: 'none' },
      };
  if (hasLiteralSecret(settings.endpoint)) {
    throw failure('usage', 'the URL holds a secret in a form that cannot be moved to .env', {
      help: bucketType(url)
        ? 'leave it out, and set it in .env under its usual name, such as AWS_SECRET_ACCESS_KEY or AZURE_STORAGE_SAS_TOKEN'
        : "put it in .env, and write {{ env_var('NAME') }} in its place",
    });
  }
  declareVariables(workspace.root, name, variables);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, stringify({ type, ...settings }, { lineWidth: 0 }));
  return { name, type, file: shownPath(workspace.root, path), variables: Object.keys(variables) };
}

function fromRoot({ root }: Workspace, { url, from = root }: NewSource): string {
  if (SCHEME.test(url) || isAbsolute(url) || url.includes('{{') || resolve(from) === root) return url;
  return shownPath(root, resolve(from, url));
}

function typedLogin(url: string): Login {
  if (withoutReferences(url) !== url) return { url, parameters: [] };
  const login = splitLogin(url);
  if (login.password !== undefined && /\?.*@[^&@]*[:/]/s.test(url.slice(loginSpan(url)?.end))) {
    throw failure('usage', 'it is not clear where the password in the URL ends', {
      help: 'write each @ that is part of a value as %40, or leave the password out and set it in .env',
    });
  }
  return login;
}

function withLogin(type: string, url: string, refer: Refer): string {
  if (!SCHEME.test(url) || withoutReferences(url) !== url) return url;
  // Before the @ of abfss:// stands a container.
  if (bucketType(url)) return url;
  const login = typedLogin(url);
  const needsLogin =
    login.username !== undefined || (['sql', 'mongo'].includes(type) && !/^(sqlite|duckdb)/i.test(url));
  const user = needsLogin ? `${refer('username', login.username)}:${refer('password', login.password)}@` : '';
  return login.parameters.reduce(
    (address, [parameter, value]) =>
      `${address}${address.includes('?') ? '&' : '?'}${parameter}=${refer(parameter, value)}`,
    login.url.replace('://', () => `://${user}`),
  );
}
