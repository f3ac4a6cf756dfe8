import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Contract } from '../model/contract.ts';
import { naturalOrder, schemaName } from '../model/names.ts';
import { columnsRead, withParts } from '../model/nested.ts';
import { DasError, type Problem, problem } from '../model/problem.ts';
import { readContract } from '../workspace/read-contract.ts';
import type { Workspace } from '../workspace/settings.ts';
import { CONTRACT_FILE, sourceNames } from '../workspace/source-file.ts';
import { readText } from '../workspace/text-file.ts';
import { idOf, type Model, TRANSFORMS } from './model.ts';
import { readSettings } from './settings.ts';

const MODEL_FILE = /^(.+)\.(sql|js)$/i;
/** What an editor or a habit makes of a model's name. */
const MISNAMED_FILE = /^([^/]+\/[^/.]+)\.(?:[mc]js|ts|(?:sql|js)\.txt)$/i;
const NAME = /^\p{L}[\p{L}\p{M}\p{N}_-]*$/u;
const RESERVED_LAYERS = ['information_schema', 'pg_catalog', 'system', 'temp', 'memory'];
const LONGEST_FILE = 2 ** 20;

const filesBelow = (root: string) =>
  readdirSync(join(root, TRANSFORMS), { recursive: true, encoding: 'utf8' })
    .map((name) => name.replaceAll('\\', '/'))
    // Editors and git keep files of their own there.
    .filter((name) => !/(^|\/)[.~#]/.test(name))
    .sort(naturalOrder);

/** Reads each model's file and contract, but not yet its SQL. A broken one is returned with its problems. */
export function readModelFiles(workspace: Workspace): Model[] {
  const files = existsSync(join(workspace.root, TRANSFORMS)) ? filesBelow(workspace.root) : [];
  const models = new Map<string, Model>();
  for (const name of files.filter((some) => MODEL_FILE.test(some))) {
    const model = newModel(workspace, name);
    const twin = models.get(model.id);
    if (twin) report(twin, `${model.file} would be ${model.id} too`, 'rename one of the two');
    else models.set(model.id, model);
    gather(model, () => takeText(model, readText(workspace.root, join(workspace.root, model.file)) ?? ''));
  }
  for (const name of files.filter((some) => MISNAMED_FILE.test(some))) {
    const model = newModel(workspace, name, MISNAMED_FILE);
    report(model, "a model's file ends in .sql or .js", `rename it, or move it out of ${TRANSFORMS}`);
    if (!models.has(model.id)) models.set(model.id, model);
  }
  for (const name of files.filter((some) => CONTRACT_FILE.test(some))) {
    const stray = newModel(workspace, name, CONTRACT_FILE);
    const model = models.get(stray.id) ?? stray;
    if (model === stray)
      report(stray, 'this contract has no model', `write ${stray.table}.sql beside it, or remove it`);
    if (model.contract) report(model, `${stray.file} is its second contract`, 'remove one of the two');
    model.contractFile = stray.file;
    models.set(model.id, model);
    gather(model, () => {
      model.contract = readContract(workspace.root, join(workspace.root, stray.file), model.schema, model.table);
      model.problems.push(...misfits(model.contract));
      if (model.settings.columns) report(model, 'it has both a contract and a columns: line', 'remove one of the two');
    });
  }
  return [...models.values()];
}

/** Why no model can have this name, if none can. */
export function objectionToName(workspace: Workspace, steps: string[]): string | undefined {
  const [layer = '', table = ''] = steps;
  if (steps.length !== 2) return `a model lies in a layer's folder, as in ${TRANSFORMS}/silver/orders.sql`;
  if (!NAME.test(layer) || !NAME.test(table.replace(/^\d/, 'n'))) return 'use letters, digits, _ and - in its name';
  const ofSources = sourceNames(workspace).flatMap((name) => [name.toLowerCase(), schemaName(workspace.prefix, name)]);
  if (ofSources.includes(layer.toLowerCase())) return `${layer} is the name of a source or of its schema`;
  return RESERVED_LAYERS.includes(layer.toLowerCase()) ? `${layer} is a name that DuckDB uses` : undefined;
}

/** `name` is a file's path below `transforms/`. */
export function newModel(workspace: Workspace, name: string, ending = MODEL_FILE): Model {
  const steps = (ending.exec(name)?.[1] ?? name).normalize('NFC').split('/');
  const place = { schema: steps.slice(0, -1).join('/') || TRANSFORMS, table: steps.at(-1) ?? '' };
  const model: Model = {
    ...{ ...place, id: idOf(place), file: `${TRANSFORMS}/${name}`, kind: /\.js$/i.test(name) ? 'js' : 'view' },
    ...{ text: '', settings: {}, query: '', reads: [], mentions: new Map(), upstream: [], resources: [], foreign: [] },
    ...{ classified: false, problems: [] },
  };
  const objection = objectionToName(workspace, steps);
  if (objection) report(model, 'this file cannot be a model', objection);
  return model;
}

export function takeText(model: Model, written: string): void {
  const text = written.replace(/\r\n?/g, '\n');
  if (text.length > LONGEST_FILE) report(model, 'the file is longer than 1 MB', 'keep data in a source');
  else if (text.includes('\0')) report(model, 'the file holds a NUL character', 'save it as UTF-8 text');
  else if (!text.trim()) report(model, 'the file is empty', 'write the model in it, or remove it');
  else model.text = text;
  model.settings = readSettings(model);
  if (model.settings.materialized?.value) model.kind = 'table';
}

function report({ problems, file }: Model, message: string, help: string): void {
  problems.push(problem('badModel', message, { place: file, help }));
}

function gather({ problems }: Model, read: () => void): void {
  try {
    read();
  } catch (error) {
    if (!(error instanceof DasError)) throw error;
    problems.push(...error.problems);
  }
}

/** What only ingest does. A user who wrote it counts on it, so it cannot be passed over. */
function misfits(contract: Contract): Problem[] {
  const used = {
    'das.mask': columnsRead(contract)
      .flatMap(withParts)
      .some(({ masked }) => masked),
    'das.path': contract.columns.some(({ path }) => path.length > 0),
    'das.filter': contract.filter !== undefined,
    'das.cursor': contract.cursor !== undefined,
    'das.on_error': contract.onError !== 'fail',
    'a child table': contract.children.length > 0,
  };
  return Object.entries(used).flatMap(([name, isUsed]) =>
    isUsed
      ? problem('badContract', `a model's contract cannot have ${name}`, {
          place: contract.file,
          help: 'say it in the SQL',
        })
      : [],
  );
}
