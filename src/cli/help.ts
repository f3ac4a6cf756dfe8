import type { Command } from 'commander';

/** What `--help` says of a command beside its arguments and options. docs/commands.md is made of the same. */
export interface Help {
  does: string;
  details?: string;
  /** The shape of what `--json` prints. */
  json?: string;
  example: string;
}

export const HELP = new WeakMap<Command, Help>();

export function withHelp(command: Command, help: Help): Command {
  const { does, details, json, example } = help;
  HELP.set(command, help);
  const sentence = `${does.charAt(0).toUpperCase()}${does.slice(1)}.`;
  return command
    .summary(does)
    .description(details ? `${sentence} ${details}` : sentence)
    .addHelpText('after', () => {
      const shape = json && command.createHelp().boxWrap(json, 78).replaceAll('\n', '\n  ');
      return `${shape ? `\nJSON:\n  ${shape}\n` : ''}\nExample:\n  ${example}`;
    });
}
