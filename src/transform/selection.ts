import picomatch from 'picomatch';
import { didYouMean } from '../model/names.ts';
import { failure } from '../model/problem.ts';
import type { Model } from './model.ts';
import type { Project } from './project.ts';

/**
 * A selector is `<layer>` or `<layer>.<name>`, with globs. `+` before it adds what those models read, and `+` after it
 * what reads them. A source or a resource stands for the models that read it. None means every model.
 */
export function selectModels({ models, staging }: Project, selectors: readonly string[] = []): Model[] {
  if (selectors.length === 0) return models;
  const chosen = new Set<string>();
  for (const selector of selectors) {
    const [, above, glob = '', below] = /^(\+?)(.*?)(\+?)$/s.exec(selector) ?? [];
    const matches = picomatch(glob.includes('.') ? glob : `${glob}.*`, { nocase: true });
    const isMatch = (id: string) => matches(id);
    const own = models.filter(({ id, resources }) => isMatch(id) || resources.some(isMatch));
    if (own.length === 0 && !staging.contracts.some(({ id }) => isMatch(id))) {
      const known = models.map(({ id, schema }) => (glob.includes('.') ? id : schema));
      throw failure('unknownSelector', `no model matches ${selector}`, { help: didYouMean(glob, [...new Set(known)]) });
    }
    const readers = below ? models.filter(({ upstream }) => own.some(({ id }) => upstream.includes(id))) : [];
    for (const id of [
      ...[...own, ...readers].map(({ id }) => id),
      ...(above ? own.flatMap(({ upstream }) => upstream) : []),
    ])
      chosen.add(id);
  }
  return models.filter(({ id }) => chosen.has(id));
}
