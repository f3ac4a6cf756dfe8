import { resolve } from 'node:path';
import type { Contract } from '../../model/contract.ts';
import { majorOf } from '../../model/evolution.ts';
import { type Problem, problem, throwIfAny } from '../../model/problem.ts';
import type { ResourceFacts } from '../../model/source.ts';
import { asContract, openOdcs } from '../../workspace/odcs/odcs-file.ts';
import type { Workspace } from '../../workspace/settings.ts';
import { tableChanges } from '../diff/shapes.ts';
import type { SeenResource } from '../field-record.ts';
import { writeWhole } from '../write-whole.ts';
import { ContractText } from './contract-text.ts';
import { firstLoadAsWitness } from './first-load.ts';
import { Merge } from './merge.ts';
import { mergeFields } from './merge-fields.ts';

interface UpdateRequest {
  contract: Contract;
  /** The source's own name for the resource. */
  name: string;
  facts: ResourceFacts;
  seen?: SeenResource;
  takes: Merge['takes'];
  /** A landing zone in a bucket is not asked. */
  offline: boolean;
  dryRun?: boolean;
}

export interface Update {
  before: string;
  after: string;
  changes: string[];
  breaking: boolean;
  leftOut: string[];
  notices: string[];
  warnings: Problem[];
  record: SeenResource;
}

/** Merges the source's changes into one contract's file. */
export async function updateContract(workspace: Workspace, request: UpdateRequest): Promise<Update> {
  const { contract, name, facts, seen, takes, offline, dryRun } = request;
  const isSilent = seen || (offline && workspace.landing.includes('://'));
  const had = isSilent ? () => undefined : await firstLoadAsWitness(workspace, contract);
  const path = resolve(workspace.root, contract.file);
  const text = new ContractText(path, contract.file);
  const merge = new Merge(contract, text, takes, facts.kind === 'file');
  const { record, leftOut } = mergeFields(merge, name, facts, { seen, had });
  const { changes, notices, warnings } = merge;
  const update = {
    before: text.original,
    after: text.text,
    changes,
    breaking: false,
    leftOut,
    notices,
    warnings,
    record,
  };
  if (text.text === text.original) return update;

  const file = openOdcs(workspace.root, path, text.text);
  const merged = asContract(file, contract.source, contract.resource);
  throwIfAny(
    merged.problems.map((one) => ({ ...one, message: `not updated, as then ${one.message}`, place: contract.file })),
  );
  const breaks = tableChanges({ file, contract }, { file, contract: merged.contract }).filter(
    ({ breaking }) => breaking,
  );
  if (breaks.length > 0) {
    warnings.push(
      problem(
        'contractChanged',
        `${contract.id}: this is a breaking change, which ingest refuses under the same major version`,
        {
          place: contract.file,
          details: breaks.map((change) => change.text),
          help: `set version: ${majorOf(contract.version) + 1}.0.0`,
        },
      ),
    );
  }
  if (!dryRun) writeWhole(path, text.bytes(), { replaces: true });
  return { ...update, breaking: breaks.length > 0 };
}
