import { type Document, isMap, visit } from 'yaml';
import { DasError, messageOf, problem, throwIfAny } from '../model/problem.ts';

/** Lines that other tools leave in a file. The parser would report each several times, and never by name. */
const NOT_YAML = [
  [
    /^<{7}( |$)/m,
    'this is a merge conflict of git',
    'keep one side, and take out the <<<<<<<, ======= and >>>>>>> lines',
  ],
  [/^`{3}/m, 'this is the fence of a Markdown code block', 'take out the lines that start with ```'],
] as const;

/** A document's value, or else its syntax errors in a user's words. */
export function checkedValue(document: Document, text: string, placeOf: (offset: number) => string): unknown {
  const syntax = (message: string, offset = 0, help?: string) =>
    problem('badSyntax', message, { place: placeOf(offset), help });
  for (const [pattern, message, help] of document.errors.length > 0 ? NOT_YAML : []) {
    const found = pattern.exec(text);
    if (found) throw new DasError([syntax(message, found.index, help)]);
  }
  const unknownTags = document.warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED');
  const problems = [...document.errors, ...unknownTags].slice(0, 5).map(({ message, pos }) => syntax(message, pos[0]));
  visit(document, {
    Pair: (_, { key }) => {
      if (isMap(key))
        problems.push(syntax('YAML reads a bare {{ as a map', key.range?.[0], 'put the value in "quotes"'));
    },
  });
  // The parser stumbles over these a line or more away, and in other words.
  const oddSpace = /(?<=^ *)[\t\u00a0]|(?<=:)\u00a0/m.exec(text);
  if (oddSpace && problems.length > 0) {
    const what = oddSpace[0] === '\t' ? 'a tab' : 'a no-break space';
    problems.unshift(syntax(`YAML needs plain spaces here, not ${what}`, oddSpace.index));
  }
  throwIfAny(problems);
  try {
    return document.toJS({ maxAliasCount: 10_000 }) ?? {};
  } catch (error) {
    throw new DasError([syntax(messageOf(error))]);
  }
}
