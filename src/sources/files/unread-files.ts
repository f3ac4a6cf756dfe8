import { choiceMatcher } from '../../model/choice.ts';
import { abridged } from '../../model/names.ts';
import type { SourceContext } from '../../model/source.ts';
import type { Folder } from './folder.ts';
import { UNSUPPORTED, withoutExtension } from './formats.ts';
import { locate } from './locate.ts';
import { familyOf } from './series/series-name.ts';

/** Names the files that no contract reads, except those that bootstrap was told to leave. */
export function unreadFiles({ name: source, settings, contracts }: SourceContext, folder: Folder): string[] {
  const readers = new Map(
    contracts().flatMap((contract) => locate(folder, contract).names.map((name) => [name, contract])),
  );
  const strangers = folder.strangers();
  const unread = [...folder.files(), ...strangers].filter((name) => !readers.has(name));
  if (unread.length === 0) return [];

  const likeness = (name: string) => familyOf(name.replace(/(\.[a-z]\w*)+$/i, ''));
  const families = new Map([...readers].map(([name, contract]) => [likeness(name), contract]));
  const [included, excluded] = [settings.bootstrap?.include, settings.bootstrap?.exclude].map(choiceMatcher);
  const byAdvice = new Map<string, string[]>();
  for (const file of unread) {
    const found = { file, name: withoutExtension(file) };
    const kin = families.get(likeness(file));
    const isData = !strangers.includes(file) || UNSUPPORTED.extension.test(file);
    if (excluded?.(found) || !(kin || (isData && (included?.(found) ?? true)))) continue;
    const advice = UNSUPPORTED.extension.test(file)
      ? UNSUPPORTED.help
      : kin
        ? `if it belongs to ${kin.id}, widen path in ${kin.file}`
        : `run \`das contract bootstrap ${source}\`, or list it under bootstrap.exclude in _source.yml`;
    byAdvice.set(advice, [...(byAdvice.get(advice) ?? []), file]);
  }
  return [...byAdvice].map(
    ([advice, files]) => `${abridged(files)} ${files.length > 1 ? 'match' : 'matches'} no contract; ${advice}`,
  );
}
