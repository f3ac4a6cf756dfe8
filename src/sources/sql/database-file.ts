import { statSync } from 'node:fs';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { failure } from '../../model/problem.ts';
import type { SourceContext } from '../../model/source.ts';
import { badEndpoint, percentDecode } from './endpoint.ts';

export interface DatabaseFile {
  origin: string;
  path: string;
  parameters: URLSearchParams;
}

/** Reads `engine:///relative` and `engine:////absolute`, as SQLAlchemy does. Other parameters than `known` are refused. */
export function databaseFile(context: SourceContext, engine: string, known: string[]): DatabaseFile {
  const { settings, root } = context;
  const refusal = (reason: string) =>
    badEndpoint(context, reason, `${engine}:///data/shop.db, or with four slashes for an absolute path`);
  const [, written = '', query] = /^[^:]+:\/\/\/([^?]*)\??(.*)$/s.exec(settings.endpoint) ?? [];
  const parameters = new URLSearchParams(query);
  const unknown = [...parameters.keys()].find((key) => !known.includes(key));
  if (unknown !== undefined) throw refusal(`das does not know the parameter ${unknown}`);
  const isUri = parameters.has('uri') && written.startsWith('file:');
  const typed = isUri ? percentDecode(written.slice('file:'.length)) : written;
  if (typed === '' || typed.startsWith(':memory:')) throw refusal('it names no file');

  const path = resolve(root, typed);
  // A workspace that is moved with its file keeps its origin.
  const fromRoot = relative(root, path);
  const shown = isAbsolute(typed) && fromRoot.startsWith('..') ? path : fromRoot;
  return { origin: `${engine}:///${shown.replaceAll(sep, '/')}`, path, parameters };
}

export function requireFile({ path }: DatabaseFile): void {
  if (statSync(path, { throwIfNoEntry: false })?.isFile()) return;
  throw failure('sourceFailed', `there is no database file at ${path}`, {
    help: "check the source's endpoint: after three slashes a path starts at das.yaml, and after four at the root",
  });
}
