import { type Command, Option } from 'commander';
import type { NewSource } from '../../index.ts';
import { AUTH_KINDS } from '../../model/http-settings.ts';
import { SOURCE_TYPES } from '../../model/source.ts';
import { action } from '../action.ts';
import { withHelp } from '../help.ts';
import { table } from '../output.ts';

const NO_SOURCES = 'No sources. Add one with `das source add <name> --url <URL or folder>`.';

export function source(program: Command): void {
  const group = withHelp(program.command('source'), {
    does: 'add, list and test connections',
    example: 'das source add shop --url ./data',
  });

  withHelp(group.command('add'), {
    does: 'add a connection',
    details:
      'It writes `contracts/<name>/_source.yml`, and contacts nothing. A login in the URL goes to `.env`, as `<NAME>__USERNAME` and `<NAME>__PASSWORD`. For the logins of a service, see docs/http.md#logins.',
    json: '{name, type, file, variables}',
    example: 'das source add shop --url postgres://host/shop',
  })
    .argument('<name>', "the source's name, and that of its folder of contracts")
    .requiredOption('--url <url>', 'the URL of a service or database, or a folder, file or glob')
    .addOption(new Option('--type <type>', 'the kind of source, where the URL does not tell').choices(SOURCE_TYPES))
    .option('--encoding <label>', 'the encoding of text files that are not UTF-8, as in windows-1252')
    .addOption(new Option('--auth <kind>', 'how a service is logged in to').choices(AUTH_KINDS))
    .option('--key-name <name>', 'the header or parameter of an API key')
    .addOption(new Option('--key-in <place>', 'where an API key goes').choices(['header', 'query']))
    .option('--token-url <url>', "OAuth2's token endpoint")
    .option('--scope <scope>', 'what an OAuth2 token is asked for')
    .action(
      action<Omit<NewSource, 'name'>>(({ das, workspace, args: [name = ''], options }) => {
        const added = das.addSource(workspace(), {
          ...options,
          name,
          from: options.workspace ? undefined : process.cwd(),
        });
        const login = added.variables.length
          ? [`Its login is ${new Intl.ListFormat('en-GB').format(added.variables)}, in .env or the environment.`]
          : [];
        return {
          json: added,
          text: [`Wrote ${added.file}`, ...login, `Next: das contract bootstrap ${name}`].join('\n'),
        };
      }),
    );

  withHelp(group.command('list'), {
    does: 'show the connections',
    json: '{sources: [{name, type, endpoint, contracts, problems}]}',
    example: 'das source list',
  }).action(
    action(({ das, workspace }) => {
      const sources = das.listSources(workspace());
      const rows = sources.map(({ name, type, contracts, endpoint }) => [name, type, contracts, endpoint]);
      return {
        json: { sources },
        text: rows.length ? table(['source', 'type', 'contracts', 'endpoint'], rows) : NO_SOURCES,
        problems: sources.flatMap(({ problems }) => problems),
      };
    }),
  );

  withHelp(group.command('test'), {
    does: 'contact sources, and count their resources',
    json: '{sources: [{name, resources?, problems}]}',
    example: 'das source test shop',
  })
    .argument('[name...]', 'sources (default: all)')
    .action(
      action(async ({ das, workspace, args, options }) => {
        const sources = await das.testSources(workspace(), args, options);
        const rows = sources.map(({ name, resources, problems }) => [
          name,
          problems.length ? 'failed' : 'ok',
          resources,
        ]);
        return {
          json: { sources },
          text: rows.length ? table(['source', 'result', 'resources'], rows) : NO_SOURCES,
          problems: sources.flatMap(({ problems }) => problems),
        };
      }),
    );
}
