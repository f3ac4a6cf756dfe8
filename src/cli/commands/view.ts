import { once } from 'node:events';
import { join, relative, resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { counted } from '../../model/names.ts';
import { action, report, wholeNumber, withExample } from '../action.ts';
import { printable } from '../output.ts';

export function view(program: Command): void {
  withExample(program.command('view'), 'das view --port 8080')
    .description('show runs, contracts and data in a browser, read-only')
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
        report({ json: { url }, text: url, notes: ['open it in a browser; Ctrl-C stops the server'] }, options, {
          isOneOfMany: true,
        });
        if (options.signal && !options.signal.aborted) await once(options.signal, 'abort');
        await close();
        return { json: undefined, text: '' };
      }),
    );
}
