import { posix } from 'node:path';
import { failure } from '../../../model/problem.ts';
import type { DataFile } from '../format.ts';
import type { Attributes } from '../xml/xml-parser.ts';
import { type Archive, damaged, MIB, openArchive, type Part } from './archive.ts';
import { findMerges } from './merges.ts';
import { builtInStyle, type NumberStyle, styleOf } from './number-style.ts';
import { StringTable } from './string-table.ts';
import { readSharedStrings, unescaped } from './strings.ts';
import type { Sheet, Workbook } from './workbook.ts';
import type { Lookups } from './xlsx-cells.ts';
import { xlsxRows } from './xlsx-rows.ts';
import { eachElement, localName } from './xml-part.ts';

const MAX_SHEET_BYTES = 8192 * MIB;
const MAX_STRINGS_BYTES = 512 * MIB;
const MAX_OTHER_BYTES = 64 * MIB;

const isTrue = (flag?: string) => flag === '1' || flag === 'true';

export async function openXlsx(file: DataFile, { isExact = false } = {}): Promise<Workbook> {
  const archive = await openArchive(file);
  try {
    return { sheets: await listSheets(archive, file.name, isExact), close: archive.close };
  } catch (error) {
    archive.close();
    throw error;
  }
}

async function listSheets(archive: Archive, name: string, isExact: boolean): Promise<Sheet[]> {
  const required = (path: string, limit: number) => {
    const part = archive.part(path, limit);
    if (!part) throw damaged(name, `its part ${path} is missing`);
    return part;
  };
  const main = (await linksOf(archive, '')).find(({ kind }) => kind === 'officeDocument')?.path ?? 'xl/workbook.xml';
  if (!/workbook[^/]*\.xml$/i.test(main) || !archive.part(main, MAX_OTHER_BYTES)) {
    const help = 'if it is an .xlsb or .ods file, save it as .xlsx';
    throw failure('unreadable', 'this is a zip file, but no .xlsx workbook', { place: name, help });
  }
  const links = await linksOf(archive, main);
  const tabs: Attributes[] = [];
  const settings = { from1904: false, awaitsCalculation: false, isExact };
  await eachElement(required(main, MAX_OTHER_BYTES), (element, attributes, parent) => {
    if (element === 'sheet' && parent === 'sheets') tabs.push(attributes);
    if (element === 'workbookPr') settings.from1904 ||= isTrue(attributes.date1904);
    if (element === 'calcPr') settings.awaitsCalculation = isTrue(attributes.fullCalcOnLoad);
  });

  const pathOf = (wanted: string) => links.find(({ kind }) => kind === wanted)?.path;
  const readLookups = async (): Promise<Lookups> => {
    const strings = archive.part(pathOf('sharedStrings') ?? 'xl/sharedStrings.xml', MAX_STRINGS_BYTES);
    const styles = pathOf('styles');
    return {
      ...settings,
      styles: styles ? await readStyles(required(styles, MAX_OTHER_BYTES)) : [],
      strings: strings?.size ? await readSharedStrings(strings) : new StringTable(),
    };
  };
  let lookups: Promise<Lookups> | undefined;

  return tabs.flatMap((tab): Sheet[] => {
    const id = Object.entries(tab).find(([attribute]) => localName(attribute) === 'id')?.[1];
    const link = links.find((candidate) => candidate.id === id);
    if (id && !link) throw damaged(name, `the sheet ${tab.name} is missing`);
    if (link?.kind !== 'worksheet') return [];
    const sheet = unescaped(tab.name ?? '');
    return [
      {
        name: sheet,
        hidden: (tab.state ?? 'visible') !== 'visible',
        merges: async () => findMerges(required(link.path, MAX_SHEET_BYTES)),
        async *rows(onProgress) {
          const part = required(link.path, MAX_SHEET_BYTES);
          yield* xlsxRows(part, `${name}[${sheet}]`, await (lookups ??= readLookups()), onProgress);
        },
      },
    ];
  });
}

/** The parts that a part, or the package itself, refers to. */
async function linksOf(archive: Archive, owner: string) {
  const folder = posix.dirname(owner);
  const part = archive.part(posix.join(folder, '_rels', `${posix.basename(owner)}.rels`), MAX_OTHER_BYTES);
  const links: { id?: string; kind: string; path: string }[] = [];
  if (!part) return links;
  await eachElement(part, (_, { Id: id, Type: type = '', Target: target }) => {
    const path = target && posix.resolve('/', folder, target.replaceAll('\\', '/')).slice(1);
    if (path) links.push({ id, kind: posix.basename(type), path });
  });
  return links;
}

async function readStyles(part: Part): Promise<NumberStyle[]> {
  const custom = new Map<number, NumberStyle>();
  const formatIds: number[] = [];
  await eachElement(part, (element, { numFmtId = '0', formatCode = '' }, parent) => {
    if (element === 'numFmt' && parent === 'numFmts') custom.set(Number(numFmtId), styleOf(formatCode));
    if (element === 'xf' && parent === 'cellXfs') formatIds.push(Number(numFmtId));
  });
  return formatIds.map((id) => (custom.has(id) ? custom.get(id) : builtInStyle(id)));
}
