import { majorOf } from '../../model/evolution.ts';
import { documentOf } from '../../workspace/odcs/outline.ts';
import type { YamlFile } from '../../workspace/yaml-file.ts';
import { type ContractChange, type ContractDiff, IMPACTS } from './change.ts';
import { DetailChanges } from './details.ts';
import { type Edition, tableChanges } from './shapes.ts';

export function versionOf(file: YamlFile): string {
  return file.spelling(['version'], documentOf(file.value).keys.version ?? '0.0.0');
}

function isRetired(file: YamlFile): boolean {
  return String(documentOf(file.value).keys.status).toLowerCase() === 'retired';
}

/** For two files whose text differs. `found` are changes that their text does not show. */
export function compared(before: Edition, after: Edition, found: ContractChange[] = []): ContractDiff {
  const [oldVersion, newVersion] = [versionOf(before.file), versionOf(after.file)];
  const reshapings = tableChanges(before, after);
  const changes = [
    ...found,
    ...reshapings.map(({ breaking, text }): ContractChange => ({ impact: breaking ? 'breaking' : 'compatible', text })),
    ...new DetailChanges(before.file, after.file, reshapings).changes,
  ];
  if (changes.length === 0) {
    const text = oldVersion === newVersion ? 'only comments or layout differ' : 'only the version differs';
    changes.push({ impact: 'cosmetic', text });
  }
  return {
    file: after.file.name,
    outcome: isRetired(after.file) && !isRetired(before.file) ? 'retired' : 'changed',
    oldFile: before.file.name === after.file.name ? undefined : before.file.name,
    oldVersion,
    newVersion,
    changes: IMPACTS.flatMap((impact) => changes.filter((change) => change.impact === impact)),
    refused: changes.some(({ impact }) => impact === 'breaking') && majorOf(newVersion) <= majorOf(oldVersion),
  };
}

export function added({ file }: Edition): ContractDiff {
  const changes: ContractChange[] = [{ impact: 'compatible', text: 'the contract is new' }];
  return { file: file.name, outcome: 'added', newVersion: versionOf(file), changes, refused: false };
}

/** A file that is gone has no version to raise, so its end is announced by retiring it first. */
export function removed({ file }: Edition): ContractDiff {
  const refused = !isRetired(file);
  const change: ContractChange = refused
    ? { impact: 'breaking', text: 'the contract is gone, and was not retired' }
    : { impact: 'compatible', text: 'the retired contract is gone' };
  return { file: file.name, outcome: 'removed', oldVersion: versionOf(file), changes: [change], refused };
}
