import { once } from 'node:events';
import { join, relative, resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { counted } from '../../model/names.ts';
import { action } from '../action.ts';
import { withHelp } from '../help.ts';
import { wholeNumber } from '../options.ts';
import { print } from '../outcome.ts';
import { printable } from '../output.ts';

export function view(program: Command): void {
  withHelp(program.command('view'), {
    does: 'show runs, contracts and data in a browser, read-only',
    details: 'It prints the address, and serves until Ctrl-C. See docs/view.md.',
    json: '{url}; with `--out`, that of `das generate`',
    example: 'das view --port 8080',
  })
    .option('--port <number>', 'the port on 127.0.0.1 (default: 4327, or a free one while that is taken)', wholeNumber)
    .addOption(new Option('--out <folder>', 'write the catalog as static pages, and serve nothing').conflicts('port'))
    .option('--force', 'with --out, replace pages that were edited by hand')
    .action(
      action<{ port?: number; out?: string; force?: boolean }>(async ({ das, workspace, options }) => {
        if (options.out !== undefined) {
          const written = await das.writeView(workspace(), { out: resolve(options.out), force: options.force });
          const pages = written.files.filter(({ path, state }) => path.endsWith('.html') && state !== 'left_over');
          const index = relative('.', join(written.folder, 'index.html'));
          return { json: written, text: printable(`${counted(pages.length, 'page')}; open ${index}`) };
        }
        const { url, close } = await das.serveView(workspace, options);
        print({ json: { url }, text: url, notes: ['open it in a browser; Ctrl-C stops the server'] }, options, {
          isOneOfMany: true,
        });
        if (options.signal && !options.signal.aborted) await once(options.signal, 'abort');
        await close();
        return { json: undefined, text: '' };
      }),
    );
}
