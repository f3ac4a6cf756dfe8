import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Alerts, Schedules } from '../model/operation.ts';
import { failure, throwIfAny } from '../model/problem.ts';
import type { Publication } from '../model/publication.ts';
import { bucketType, type StoreCredentials } from '../model/store.ts';
import { type Environment, readEnvironment } from './environment.ts';
import { readAlerts, readSchedules, type WrittenOperation } from './read-operation.ts';
import { readPublications } from './read-publish.ts';
import { type RunLimits, readRunLimits, type WrittenLimits } from './read-run-limits.ts';
import { readTarget, type Target, type WrittenTarget } from './read-target.ts';
import * as validators from './validators.ts';
import { substitute } from './variables.ts';
import { YamlFile } from './yaml-file.ts';

export const SETTINGS_FILE = 'das.yaml';

export interface LlmSettings {
  provider: 'openai' | 'anthropic' | 'claude' | 'gemini' | 'qwen' | 'compatible';
  model: string;
  base_url?: string;
  api_key_env?: string;
}

interface SettingsFile extends WrittenOperation {
  llm?: LlmSettings;
  target?: WrittenTarget;
  landing?: { bucket_url?: string; credentials?: StoreCredentials | null; keep?: string };
  contracts?: { root?: string };
  dataset?: { prefix?: string | null } | null;
  limits?: WrittenLimits | null;
}

/** das.yaml and the environment. Paths are absolute. */
export interface Workspace extends Target {
  root: string;
  environment: Environment;
  /** A folder, or the URL of one in a bucket. */
  landing: string;
  landingCredentials?: StoreCredentials | null;
  /** `landing.keep`, as in `90d`. */
  keep?: string;
  contractsRoot: string;
  prefix?: string;
  limits: RunLimits;
  alerts: Alerts;
  schedules: Schedules;
  publications: Publication[];
  llm?: LlmSettings;
}

function findRoot(start: string): string {
  for (let folder = start; ; folder = dirname(folder)) {
    if (existsSync(join(folder, SETTINGS_FILE))) return folder;
    const misnamed = ['das.yml', 'das.yaml.txt'].find((name) => existsSync(join(folder, name)));
    if (misnamed)
      throw failure('noWorkspace', `${folder} has ${misnamed}, and no ${SETTINGS_FILE}`, { help: 'rename it' });
    if (folder === dirname(folder)) {
      throw failure('noWorkspace', `no ${SETTINGS_FILE} in ${start} or a folder above it`, {
        help: 'run `das init` to make a workspace, or name one with --workspace',
      });
    }
  }
}

/** Opens the workspace that holds `start`, which may be das.yaml, its folder or any subfolder. */
export function openWorkspace(start = '.', realEnvironment: Environment = process.env): Workspace {
  if (!existsSync(start)) throw failure('noWorkspace', `${start} does not exist`);
  const root = findRoot(resolve(start));
  const environment = readEnvironment(root, realEnvironment);
  const file = new YamlFile(root, join(root, SETTINGS_FILE), 'badSetting');
  if (!file.text.trim()) file.report([], 'the file is empty', 'restore it; to take every default, write {} in it');
  const substituted = substitute(file, environment);
  const { value, unset, unsetAt } = substituted;
  file.conforms(validators.settings, value);
  // A night's data must not be lost for want of an alert's variable.
  throwIfAny([
    ...file.problems,
    ...unset.filter((one) => !['alerts', 'llm', 'publish'].includes(String(unsetAt.get(one)?.[0]))),
  ]);

  const { target, landing, contracts, dataset, limits, llm } = value as SettingsFile;
  const localPath = (location: string, ...path: string[]) => {
    const scheme = /^([a-z][\w+.-]*):\/\/|^(md):/i.exec(location);
    if (!scheme) return resolve(root, location);
    if (location.startsWith('file://')) return filePath(root, location);
    file.report(
      path,
      `${scheme[0]} is not supported here`,
      path.at(-1) === 'bucket_url' ? 'give a folder, or an s3://, az:// or abfss:// URL' : 'give a local path',
    );
    return location;
  };
  const storeUrl = (location: string, ...path: string[]) =>
    bucketType(location) ? location : localPath(location, ...path);
  const workspace = {
    root,
    environment,
    ...readTarget(file, target ?? {}, localPath),
    landing: storeUrl(landing?.bucket_url ?? 'landing', 'landing', 'bucket_url'),
    landingCredentials: landing?.credentials,
    keep: landing?.keep,
    contractsRoot: resolve(root, contracts?.root ?? 'contracts'),
    prefix: dataset?.prefix || undefined,
    limits: readRunLimits(file, limits ?? {}),
    alerts: readAlerts(file, root, value as SettingsFile, unsetAt),
    publications: readPublications(file, root, substituted, localPath),
    schedules: readSchedules(file, value as SettingsFile),
    llm,
  };
  throwIfAny(file.problems);
  return workspace;
}

/** `file:///abs`, and the `file://./relative` that people write. */
export function filePath(root: string, url: string): string {
  return url.startsWith('file:///') ? fileURLToPath(url) : resolve(root, url.slice('file://'.length));
}
