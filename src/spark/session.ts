import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { failure, messageOf, stopIfAborted } from '../model/problem.ts';
import { DEFAULTS, SESSION_SETTINGS, type SparkOptions } from './settings.ts';
import { inOnePiece, REFUSAL, refuse } from './sql/term.ts';

const SQL_DRIVER = 'org.apache.spark.sql.hive.thriftserver.SparkSQLCLIDriver';
const [LOG_CHARACTERS, SHOWN_CHARACTERS, STOP_SECONDS] = [2 ** 20, 400, 20];

/** Spark says this every 15 seconds, for ever, until its first task starts. */
const NO_WORKER = 'Initial job has not accepted any resources';
const MOST_WARNINGS = 40;

export interface Session {
  /** Runs statements in order, up to the first that fails. */
  execute(statements: string[]): Promise<void>;
  stop(): Promise<void>;
}

/** Starts one `spark-submit` of Spark's own SQL driver in a folder. It ends when its input does, so also with das. */
export function startSession(options: SparkOptions, folder: string): Session {
  const { signal, onProgress } = options;
  const pairs = (settings: object) => Object.entries(settings).map((pair) => pair.join('='));
  const settings = [...pairs(DEFAULTS), ...options.conf, ...pairs(SESSION_SETTINGS)];
  const master = options.master ? ['--master', options.master] : [];
  const child = spawn(
    options.submit,
    ['--class', SQL_DRIVER, ...master, ...settings.flatMap((setting) => ['--conf', setting]), 'spark-internal', '-S'],
    { cwd: folder, env: options.environment, signal },
  );
  let log = '';
  child.stderr.setEncoding('utf8').on('data', (text) => (log = (log + text).slice(-LOG_CHARACTERS)));
  let warnings = 0;
  createInterface({ input: child.stderr }).on('line', (line) => {
    if (!line.includes(NO_WORKER)) return;
    if (++warnings === 1) onProgress?.({ type: 'wait', message: 'Spark has no free worker; waiting for one' });
    if (warnings === MOST_WARNINGS) child.kill();
  });
  child.stdin.on('error', () => undefined);
  let startError: unknown;
  const ended = once(child, 'close').catch((error) => (startError = error));
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  let turn = 0;

  /** The driver goes on after an error, so a `SET` at the end of the file shows success, and one after it the end. */
  async function succeeds(statements: string[]): Promise<boolean> {
    const script = statements.map((statement) => `${inOnePiece(statement)};\n`).join('');
    await writeFile(join(folder, 'statements.sql'), `${script}SET das.done=${++turn};\n`);
    child.stdin.write(`source statements.sql;\nSET das.turn=${turn};\n`);
    let isDone = false;
    for (let line = await lines.next(); !line.done; line = await lines.next()) {
      isDone ||= line.value.endsWith(`das.done\t${turn}`);
      if (line.value.endsWith(`das.turn\t${turn}`)) return isDone;
    }
    await ended;
    stopIfAborted(signal);
    if (!child.pid)
      throw failure('targetFailed', `Spark cannot be started: ${messageOf(startError)}`, {
        help: 'install Spark 4.1 and set SPARK_HOME, or put spark-submit on the PATH; or run with `--engine duckdb`',
      });
    if (warnings >= MOST_WARNINGS) throw noWorker();
    throw sparkFailure('Spark has stopped', log);
  }

  return {
    async execute(statements) {
      stopIfAborted(signal);
      if (turn > 0 && child.exitCode === null) log = '';
      if (await succeeds(statements)) return;
      if (warnings >= MOST_WARNINGS) throw noWorker();
      // The error was written first, but to another pipe.
      await sleep(200);
      const [, refusal] = new RegExp(`USER_RAISED_EXCEPTION\\] ${REFUSAL}(.*?) SQLSTATE`).exec(log) ?? [];
      throw refusal ? refuse(refusal) : sparkFailure('Spark failed', log);
    },
    async stop() {
      child.stdin.end();
      const timer = setTimeout(() => child.kill('SIGKILL'), STOP_SECONDS * 1000);
      await ended;
      clearTimeout(timer);
    },
  };
}

const noWorker = () =>
  failure('targetFailed', 'Spark had no free worker, and das has stopped waiting', {
    help: 'check that a worker is up with the memory and cores that spark.executor.memory and spark.executor.cores ask for; or run with `--engine duckdb`',
  });

/** Spark's messages can quote a row, so of one that has a class, only the class and its first words are shown. */
function sparkFailure(what: string, log: string) {
  const [classed] = /\[[A-Z_.]{8,}\] [^\n]*/.exec(log) ?? [];
  const lines = log.split('\n').filter((line) => line.trim() && !/^\s+at |^\s+\.\.\. /.test(line));
  const cause =
    classed?.replace(/(: |')(?!`).*/, '') ?? lines.find((line) => /Exception|Error|ERROR/.test(line)) ?? lines.at(-1);
  return failure(
    'targetFailed',
    `${what}: ${cause?.slice(0, SHOWN_CHARACTERS) ?? 'it gave no reason'}`,
    { help: 'check the master, and that every worker sees the work folder; or run with `--engine duckdb`' },
    new Error(log),
  );
}
