import type { Command, CommanderError } from 'commander';
import { failure } from '../model/problem.ts';

export const fullName = (command: Command): string =>
  (command.parent ? `${fullName(command.parent)} ` : '') + command.name();

function usageFailure(command: Command, { code, message }: CommanderError) {
  const [text = '', ...rest] = code === 'commander.help' ? ['a command is needed'] : message.split('\n');
  const suggestion = /^\(Did (you mean .*)\)$/.exec(rest.at(-1) ?? '')?.[1];
  const quoting =
    command.name() === 'sql' && (code === 'commander.excessArguments' || rest.length > 0)
      ? 'put the query in quotes, and after `--` if it starts with a comment'
      : undefined;
  // A mistyped option may be followed by a URL with its password.
  return failure('usage', text.replace(/^error: /, '').replace(/:\/\/.*@/, '://***@'), {
    help: suggestion ? `did ${suggestion}` : (quoting ?? `see \`${fullName(command)} --help\``),
  });
}

/** Makes a command and those below it throw, where they would exit. After --help, what is thrown has exit code 0. */
export function throwUsageErrors(command: Command): void {
  command.exitOverride((error) => {
    throw error.exitCode === 0 ? error : usageFailure(command, error);
  });
  for (const below of command.commands) throwUsageErrors(below);
}
