import type { ContractDiff, DiffReport } from '../index.ts';
import { counted } from '../model/names.ts';
import { CODES } from '../model/problem.ts';
import { printable } from './output.ts';

function heading({ file, oldFile, outcome, oldVersion, newVersion }: ContractDiff): [name: string, facts: string] {
  const versions = [...new Set([oldVersion, newVersion])].filter(Boolean).join(' -> ');
  return [oldFile ? `${oldFile} -> ${file}` : file, `${outcome}, version ${versions}`];
}

function summary({ contracts, problems, warnings }: DiffReport): string {
  const isPartial = warnings.length > 0 || problems.some(({ code }) => code !== CODES.contractChanged);
  const caveat = isPartial ? '; some files cannot be read, and were not compared' : '';
  if (contracts.length === 0) return `No changes${caveat}`;
  const impacts = contracts.flatMap(({ changes }) => changes.map(({ impact }) => impact));
  const counts = ['breaking', 'compatible', 'cosmetic'].map(
    (kind) => `${impacts.filter((impact) => impact === kind).length} ${kind}`,
  );
  return `${counted(contracts.length, 'contract')}: ${counts.join(', ')}${caveat}`;
}

export function diffText(report: DiffReport): string {
  const blocks = report.contracts.flatMap((contract) => [
    heading(contract).join(': '),
    ...contract.changes.map(({ impact, text }) => `  ${impact.padEnd(10)}  ${text}`),
    '',
  ]);
  return [...blocks, summary(report)].map(printable).join('\n');
}

/** A name from a source must not become a link, a tag, a mention or another cell. */
const plain = (text: string) =>
  printable(text)
    .replace(/[\\`*[\]<>|~&$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, '\\$&')
    .replace(/[@#]|:(?=\/\/)/g, '$&<!---->');

/** For a comment on a pull request. */
export function diffMarkdown(report: DiffReport): string {
  const blocks = report.contracts.flatMap((contract) => {
    const [name, facts] = heading(contract).map(plain);
    const need = contract.outcome === 'removed' ? 'Retire it first' : 'It needs a new major version';
    return [
      '',
      `### ${name}`,
      '',
      `${facts}.${contract.refused ? ` **${need}.**` : ''}`,
      '',
      '| Impact | Change |',
      '| --- | --- |',
      ...contract.changes.map(
        ({ impact, text }) => `| ${impact === 'breaking' ? '**breaking**' : impact} | ${plain(text)} |`,
      ),
    ];
  });
  return ['## Contract changes', '', `${summary(report)}.`, ...blocks].join('\n');
}
