import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { snakeCase } from '../model/names.ts';
import { failure, type Problem } from '../model/problem.ts';
import type { Observer } from '../model/progress.ts';
import type { Warehouse } from '../model/warehouse.ts';
import { sqlIn, systemPrompt, tableOfModel, tablesOfContract } from '../transform/draft/prompt.ts';
import type { Turn } from '../transform/draft/providers.ts';
import { openService } from '../transform/draft/service.ts';
import { newModel, objectionToName, takeText } from '../transform/files.ts';
import { unknownTable } from '../transform/graph.ts';
import { TRANSFORMS } from '../transform/model.ts';
import { Outline } from '../transform/outline.ts';
import type { Project } from '../transform/project.ts';
import { readModelQuery } from '../transform/read-query.ts';
import { selectModels } from '../transform/selection.ts';
import { select } from '../workspace/selection.ts';
import type { Workspace } from '../workspace/settings.ts';
import { withProject } from './model-project.ts';
import { splitSelectors } from './models.ts';

const MOST_TRIES = 4;
const LONGEST_PROMPT = 400_000;

export interface DraftOptions extends Observer {
  /** `<layer>.<name>`. Without it, the layer is gold and the name is made of the words. */
  name?: string;
  /** Selectors of the contracts and models that are sent. None means all. */
  from?: readonly string[];
}

export interface Draft {
  /** Relative to the workspace. It becomes a model once `.draft` is taken off its name. */
  file: string;
  sql: string;
  columns: { name: string; type: string }[];
  tries: number;
}

/** Asks the configured language model for a model's SQL. The warehouse is never opened, so no row can be sent. */
export async function draftModel(workspace: Workspace, words: string, options: DraftOptions = {}): Promise<Draft> {
  if (!words.trim()) throw failure('usage', 'say in plain words what the model should hold');
  const steps = options.name?.split('.') ?? [
    'gold',
    snakeCase(words).split('_').slice(0, 6).join('_').slice(0, 60) || 'draft',
  ];
  const objection = objectionToName(workspace, steps);
  if (objection)
    throw failure('usage', `${steps.join('.')} cannot be a model: ${objection}`, {
      help: 'give --name <layer>.<name>',
    });
  const name = `${steps.join('/')}.sql`;
  const service = openService(workspace, options.signal);

  const converse = async (project: Project, empty: Warehouse): Promise<Draft> => {
    if (project.models.some(({ id }) => id === steps.join('.').toLowerCase()))
      throw failure('alreadyExists', `there is a model ${steps.join('.')} already`, { help: 'give another --name' });
    const outline = new Outline(empty, project);
    for (const model of project.models) await outline.add(model);
    const { tables, isSent } = tablesToSend(workspace, project, outline, options.from);
    const turns: Turn[] = [{ role: 'user', content: words }];
    for (let tries = 1; ; tries++) {
      options.onProgress?.({ type: 'wait', message: `asking ${workspace.llm?.model}, try ${tries} of ${MOST_TRIES}` });
      const answer = await service.ask({ system: systemPrompt(tables), turns });
      const model = newModel(workspace, name);
      takeText(model, sqlIn(answer));
      await readModelQuery(empty, model);
      for (const read of model.reads.filter((one) => !isSent(one)))
        model.problems.push({ ...unknownTable(model, read, [], project.staging), help: undefined });
      const faults = (await outline.add(model)).map(({ message, help }: Problem) =>
        [message, help].filter(Boolean).join('; '),
      );
      if (faults.length === 0) {
        const heading = `-- Drafted by ${workspace.llm?.model} from: ${words}`.replace(/\s+/g, ' ').trim();
        const file = writeNew(workspace, name, `${heading}\n${model.text}\n`);
        return { file, sql: model.text, columns: outline.columns.get(model.id) ?? [], tries };
      }
      if (tries === MOST_TRIES)
        throw failure('draftFailed', `none of ${MOST_TRIES} answers could be used`, {
          details: faults,
          help: 'say it in other words, or name the tables with --from',
        });
      turns.push(
        { role: 'assistant', content: answer },
        { role: 'user', content: `That fails:\n${faults.join('\n')}\nCorrect it.` },
      );
    }
  };
  return withProject(workspace, options, converse).finally(service.close);
}

function tablesToSend(workspace: Workspace, project: Project, outline: Outline, from?: readonly string[]) {
  const { ofResources, ofModels } = splitSelectors(workspace, from);
  const contracts = (ofResources ? select(workspace, ofResources) : []).flatMap(({ resources }) =>
    resources.flatMap(({ contract }) => contract ?? []),
  );
  const models = ofModels ? selectModels(project, ofModels).filter(({ id }) => outline.columns.has(id)) : [];
  const tables = [
    ...contracts.flatMap((contract) => tablesOfContract(contract, workspace.prefix)),
    ...models.map(({ id }) => tableOfModel(id, outline.columns.get(id) ?? [])),
  ];
  if (tables.length === 0) throw failure('badContract', 'there are no contracts to draft from');
  if (tables.join('').length > LONGEST_PROMPT)
    throw failure('usage', `the ${tables.length} tables are too many to send`, {
      help: 'choose some, as in --from shop.orders',
    });
  const ids = [...contracts, ...models].map(({ id }) => id);
  return { tables, isSent: (name: string) => ids.includes(project.staging.owners.get(name)?.id ?? name) };
}

/** An earlier draft may have been edited, so it stays. */
function writeNew({ root }: Workspace, name: string, text: string): string {
  const folder = dirname(join(root, TRANSFORMS, name));
  mkdirSync(folder, { recursive: true });
  const taken = readdirSync(folder);
  for (let nth = 1; ; nth++) {
    const file = `${TRANSFORMS}/${name}.draft${nth > 1 ? nth : ''}`;
    if (taken.some((other) => file.endsWith(`/${other}`))) continue;
    writeFileSync(join(root, file), text, { flag: 'wx' });
    return file;
  }
}
