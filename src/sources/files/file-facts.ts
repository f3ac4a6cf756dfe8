import type { FieldFacts, ResourceFacts } from '../../model/source.ts';

type Found = Omit<ResourceFacts, 'kind' | 'references' | 'cursorCandidates' | 'notices'>;

export const remarkNotice = ({ name, remark }: FieldFacts) => remark && `${name}: ${remark}`;

/** A file declares no references, and takes no cursor. The notices end with the remarks on its fields. */
export function fileFacts(found: Found, notices: (string | false | undefined)[] = []): ResourceFacts {
  const all = [...notices, ...found.fields.map(remarkNotice)].flatMap((notice) => notice || []);
  return { ...found, kind: 'file', references: [], cursorCandidates: [], notices: all };
}
