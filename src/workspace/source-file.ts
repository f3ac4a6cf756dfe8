import { existsSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { normalizeEncoding } from '@exodus/bytes/encoding-lite.js';
import { naturalOrder } from '../model/names.ts';
import type { ScheduleSetting, WrittenSchedule } from '../model/operation.ts';
import { failure, type Problem, problem, throwIfAny } from '../model/problem.ts';
import type { SourceContext, SourceSettings } from '../model/source.ts';
import { replaceInDotEnv } from './environment.ts';
import { scheduleAt } from './read-operation.ts';
import { hasLiteralSecret, PLAIN_SECRET_HELP, redactor, secretsInUrl, shownUrl } from './secrets.ts';
import { serviceValues } from './service-values.ts';
import { filePath, type Workspace } from './settings.ts';
import { type SourceType, schemeSlip, takesKey } from './source-type.ts';
import { ENCODING_HELP, shownPath } from './text-file.ts';
import * as validators from './validators.ts';
import { substitute } from './variables.ts';
import { type Path, YamlFile } from './yaml-file.ts';

export const SOURCE_NAME = /^\p{L}[\p{L}\p{N}_-]*$/u;
export const CONTRACT_FILE = /^([^.].*)\.odcs\.ya?ml$/i;

export interface SourceDefinition {
  context: Omit<SourceContext, 'contracts'>;
  /** The endpoint as it may be shown: variables not filled in, and no credentials. */
  shownEndpoint: string;
  /** Stop only what contacts the source. */
  unset: Problem[];
  warnings: Problem[];
  schedule?: ScheduleSetting;
}

export function sourceFile(workspace: Workspace, name: string): string {
  return join(workspace.contractsRoot, name, '_source.yml');
}

export function filesOfSource(workspace: Workspace, name: string): string[] {
  return readdirSync(join(workspace.contractsRoot, name)).sort(naturalOrder);
}

/** A folder with contracts and no `_source.yml` counts, so that it is reported and not passed over. */
export function sourceNames(workspace: Workspace): string[] {
  if (!existsSync(workspace.contractsRoot)) return [];
  return readdirSync(workspace.contractsRoot)
    .filter((name) => statSync(join(workspace.contractsRoot, name), { throwIfNoEntry: false })?.isDirectory())
    .filter((name) =>
      filesOfSource(workspace, name).some((file) => /^_source\./i.test(file) || CONTRACT_FILE.test(file)),
    )
    .sort(naturalOrder);
}

export function readSource(workspace: Workspace, name: string): SourceDefinition {
  const { root } = workspace;
  const path = sourceFile(workspace, name);
  if (!existsSync(path)) {
    const misnamed = filesOfSource(workspace, name).find(
      (file) => /^_?source\./i.test(file) && !CONTRACT_FILE.test(file),
    );
    throw failure('badSetting', `${shownPath(root, path)} is missing`, {
      help: misnamed ? `rename ${misnamed} to that` : `run \`das source add ${name} --url URL\``,
    });
  }
  const file = new YamlFile(root, path, 'badSetting');
  if (!SOURCE_NAME.test(name)) file.report([], `a source cannot be named ${name}`, 'use letters, digits, _ and -');
  const { value, unset, secrets } = substitute(file, workspace.environment);
  const settings = value as SourceSettings & { type: SourceType; schedule?: WrittenSchedule };
  if (file.conforms(validators.source, value)) {
    const { endpoint, type, encoding } = settings;
    const slip = schemeSlip(endpoint, type);
    if (slip) file.report(['endpoint'], slip.message, slip.help);
    if (encoding !== undefined && unset.length === 0 && !normalizeEncoding(encoding))
      file.report(['encoding'], `unknown encoding ${encoding}`, ENCODING_HELP);
  }
  throwIfAny(file.problems);

  if (settings.endpoint.startsWith('file://')) settings.endpoint = filePath(root, settings.endpoint);
  const template = (file.value as SourceSettings).endpoint;
  const service = serviceValues(file, settings);
  const hidden = new Set([...secrets, ...secretsInUrl(settings.endpoint), ...service.secrets]);
  const { environment } = workspace;
  const literalSecret = (path: Path) =>
    problem(
      'badSetting',
      `${path.length > 1 ? `${path.at(-1)} under` : 'the'} ${path[0]} holds a secret in plain text`,
      {
        place: file.place(path),
        help: PLAIN_SECRET_HELP,
      },
    );
  return {
    context: {
      name,
      settings,
      root,
      environment,
      redact: redactor(hidden),
      hide: (secret) => hidden.add(secret),
      replaceSecret: (old, successor) => replaceInDotEnv(root, environment, old, successor),
    },
    shownEndpoint: shownUrl(template),
    unset,
    schedule: scheduleAt(file, ['schedule'], settings.schedule),
    warnings: [
      ...[...(hasLiteralSecret(template) ? [['endpoint']] : []), ...service.literals].map(literalSecret),
      ...idleKeys(file, settings.type, settings),
    ],
  };
}

/** Such as a cap on the load that this type of source does not keep. */
function idleKeys(file: YamlFile, type: SourceType, settings: SourceSettings): Problem[] {
  const isPlaceholder = (key: string) => key === 'auth' && (settings.auth?.type ?? 'none') === 'none';
  return Object.keys(settings)
    .filter((key) => !takesKey(type, key) && !isPlaceholder(key))
    .map((key) =>
      problem('likelySlip', `${key} has no effect on a source of type ${type}`, { place: file.place([key]) }),
    );
}

/** Saves which resources bootstrap takes, and keeps the rest of the file as the user left it. */
export function saveChoice(workspace: Workspace, name: string, choice: SourceSettings['bootstrap']): void {
  const path = sourceFile(workspace, name);
  const { document } = new YamlFile(workspace.root, path, 'badSetting');
  document.set('bootstrap', document.createNode(choice));
  writeFileSync(path, document.toString({ lineWidth: 0 }));
}
