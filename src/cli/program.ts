import { Command, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { alerts } from './commands/alerts.ts';
import { check } from './commands/check.ts';
import { connectors } from './commands/connectors.ts';
import { contract } from './commands/contract.ts';
import { erase } from './commands/erase.ts';
import { generate } from './commands/generate.ts';
import { history } from './commands/history.ts';
import { init } from './commands/init.ts';
import { landing } from './commands/landing.ts';
import { pipeline } from './commands/pipeline.ts';
import { plan } from './commands/plan.ts';
import { publish } from './commands/publish.ts';
import { rejects } from './commands/rejects.ts';
import { schedule } from './commands/schedule.ts';
import { source } from './commands/source.ts';
import { sql } from './commands/sql.ts';
import { status } from './commands/status.ts';
import { transform } from './commands/transform.ts';
import { validate } from './commands/validate.ts';
import { verify } from './commands/verify.ts';
import { view } from './commands/view.ts';
import { withHelp } from './help.ts';
import { wholeNumber } from './options.ts';
import { throwUsageErrors } from './usage.ts';

const GROUPS = {
  'Set up': [init, source, contract, validate, generate],
  Load: [plan, pipeline, verify, check, transform, publish],
  Look: [status, history, rejects, sql, view, connectors],
  Operate: [schedule, alerts, landing, erase],
};

export const program = withHelp(new Command('das'), {
  does: 'land raw records as JSONL, and promote them by contract into typed tables with history',
  details: `The manual starts at docs/README.md in the package ${manifest.name}.`,
  example: 'das init my-data --demo',
})
  .version(manifest.version, '-V, --version', 'show the version')
  .option('--workspace <folder>', 'the workspace (default: the nearest das.yaml, from here upward)')
  .option('--json', 'print the result as one JSON document')
  .option(
    '--wait <seconds>',
    'how long to wait for another process to let go of the workspace or the database (default: 60)',
    wholeNumber,
  )
  .option('--quiet', 'show no progress')
  .addOption(new Option('--log-format <format>', 'how progress and problems are written').choices(['text', 'json']))
  .option('--debug', 'show stack traces')
  .configureHelp({ showGlobalOptions: true, subcommandTerm: (command) => command.name() })
  .configureOutput({ outputError: () => undefined });
for (const [heading, commands] of Object.entries(GROUPS)) {
  program.commandsGroup(`${heading}:`);
  for (const addTo of commands) addTo(program);
}
program.commandsGroup('Learn:').helpCommand('help [command]', "show a command's options, with an example");
throwUsageErrors(program);
