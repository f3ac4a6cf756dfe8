import { HELP } from '../../src/cli/help.ts';
import { program } from '../../src/cli/program.ts';
import { fullName } from '../../src/cli/usage.ts';
import { anchorOf, code, link, page, prose, table } from './markdown.mjs';

const INTRODUCTION = `Results go to stdout. Progress, notes and problems go to stderr: a bar on a terminal, plain lines elsewhere. Nothing
prompts. [Errors](errors.md) has the exit codes, and [Library](library.md) the same commands as functions.

A **selector** is \`<source>\` or \`<source>.<resource>\`, in any case. Selectors repeat and take globs, and none means
everything: \`das ingest shop 'crm.order*'\`. One that matches nothing exits 2.

In JSON, a field marked \`?\` may be absent, and a problem is \`{code, message, place?, details?, help?}\`. A command that
fails before it has a result prints \`{exitCode, problems}\` in place of its own shape.`;

export const withAllBelow = (command) => [command, ...command.commands.flatMap(withAllBelow)];

const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

function usageTable(command) {
  const help = command.createHelp();
  const rows = [
    ...command.registeredArguments.map((one) => [one.name(), help.argumentDescription(one)]),
    ...command.options.map((one) => [one.flags, help.optionDescription(one) + (one.mandatory ? ' (required)' : '')]),
  ];
  const cells = rows.map(([name, meaning]) => [code(name), prose(capital(meaning))]);
  return cells.length > 0 && table(['Takes', 'Meaning'], cells);
}

function section(command) {
  const { json, example } = HELP.get(command);
  const usage = [fullName(command), command.usage().replace(/\[(options|command)] ?/g, '')].join(' ').trim();
  return [
    `## ${fullName(command)}`,
    `${code(usage)}: ${prose(command.description())}`,
    `\`\`\`sh\n${example}\n\`\`\``,
    usageTable(command),
    `JSON: ${prose(json.replace(/\[?{.*}]?/, code))}.`,
  ];
}

export function commandsPage() {
  // A group such as `das source` does nothing itself.
  const commands = withAllBelow(program).filter((one) => !one.commands.length || one.registeredArguments.length);
  const groupOf = (command) => command.helpGroup() || groupOf(command.parent);
  const index = commands.map((command, at) => [
    at > 0 && groupOf(commands[at - 1]) === groupOf(command) ? '' : groupOf(command).replace(':', ''),
    link(code(fullName(command)), `#${anchorOf(fullName(command))}`),
    prose(capital(command.summary())),
  ]);
  return page('Commands', 'src/cli', [
    table(['To', 'Command', 'Job'], index),
    INTRODUCTION,
    '## Options of every command',
    usageTable(program),
    "`--help` shows a command's section of this page.",
    ...commands.flatMap(section),
  ]);
}
