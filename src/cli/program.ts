import { Command, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { wholeNumber } from './action.ts';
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
import { source } from './commands/source.ts';
import { sql } from './commands/sql.ts';
import { status } from './commands/status.ts';
import { transform } from './commands/transform.ts';
import { unattended } from './commands/unattended.ts';
import { validate } from './commands/validate.ts';
import { verify } from './commands/verify.ts';
import { view } from './commands/view.ts';
import { throwUsageErrors } from './usage.ts';

export const program = new Command('das')
  .description(manifest.description)
  .version(manifest.version)
  .option('--workspace <folder>', 'the workspace (default: the nearest das.yaml, from here upward)')
  .option('--json', 'print the result as JSON')
  .option('--wait <seconds>', 'how long to wait for another process to let go (default: 60)', wholeNumber)
  .option('--quiet', 'show no progress')
  .addOption(new Option('--log-format <format>', 'how progress and problems are written').choices(['text', 'json']))
  .option('--debug', 'show stack traces')
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({ outputError: () => undefined });
for (const addTo of [
  init,
  source,
  contract,
  validate,
  generate,
  plan,
  pipeline,
  publish,
  transform,
  verify,
  check,
  unattended,
  status,
  history,
  rejects,
  sql,
  view,
  landing,
  erase,
  connectors,
])
  addTo(program);
throwUsageErrors(program);
