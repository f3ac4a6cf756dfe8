import { join, relative, sep } from 'node:path';
import { objections } from '../../model/objections.ts';
import { failure } from '../../model/problem.ts';
import type { Source, SourceAdapter, SourceContext } from '../../model/source.ts';
import { guarded, locateFolder, signature } from './folder.ts';
import { locate } from './locate.ts';
import { checkPins, dialectOf } from './pins.ts';
import { planFiles } from './plan-files.ts';
import { unreadFiles } from './unread-files.ts';

export const adapter: SourceAdapter = {
  open,
  check: (contract) => [...objections(contract, { kind: 'files' }), ...checkPins(contract)],
};

function open(context: SourceContext): Source {
  const { root, settings } = context;
  if (/^[a-z][\w+.-]*:\/\//i.test(settings.endpoint))
    throw failure('unsupported', `${context.name}: only local files can be read`);
  const folder = locateFolder(root, settings.endpoint);
  return {
    origin: relative(root, folder.path).split(sep).join('/') || '.',
    asks: ({ specRef: { path, ...dialect } }) => ({ dialect: { ...dialectOf(settings), ...dialect } }),
    discover: (options = {}) =>
      guarded(async () => (await import('./discover.ts')).discoverFiles(context, folder, options)),
    notices: () => guarded(async () => unreadFiles(context, folder)),
    estimate: ({ contract }) =>
      guarded(async () => {
        const sizes = locate(folder, contract).names.map((name) => signature(join(folder.path, name)).size);
        return { slices: sizes.length, bytes: sizes.reduce((sum, size) => sum + size, 0) };
      }),
    plan: (request) => guarded(() => planFiles(context, folder, request)),
    close: async () => undefined,
  };
}
