import picomatch from 'picomatch';
import { snakeCase } from './names.ts';

/** Whether the globs of `--include` or `--exclude` name a resource or its file. Undefined where there are none. */
export function choiceMatcher(globs: string[] | undefined) {
  if (!globs?.length) return undefined;
  const matches = picomatch(globs, { nocase: true, bash: true });
  return ({ name, file = name }: { name: string; file?: string }) =>
    [name, snakeCase(name), file].some((spelling) => matches(spelling));
}
