import { grouped } from '../../../model/names.ts';
import type { XmlHandler } from '../xml/xml-parser.ts';
import { type Part, tooLarge } from './archive.ts';
import { StringTable } from './string-table.ts';
import { scanPart } from './xml-part.ts';

const MAX_STRINGS = 20_000_000;
/** Excel itself stops at 32,767. */
const MAX_CELL_LENGTH = 1_000_000;

/** One run, with no entities but those that every writer uses. */
const PLAIN_STRING =
  /\s*<si><t(?: xml:space="preserve")?>([^<&\r]*(?:&(?:amp|lt|gt|quot|apos);[^<&\r]*){0,99})<\/t><\/si>/y;
const ENTITIES: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>', '&quot;': '"', '&apos;': "'" };

/** Excel writes `_x000D_` for a character that XML would not keep, and `_x005F_` for such an underscore. */
export function unescaped(text: string): string {
  if (!text.includes('_x')) return text;
  return text.replace(/_x([\dA-Fa-f]{4})_/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
}

/** Gathers the text of a cell or shared string: its value or its runs, but not the phonetic guides above them. */
export class CellText implements XmlHandler {
  #text: string | undefined;
  #isInText = false;
  #isInGuide = false;

  constructor(readonly place: string) {}

  open(name: string): void {
    this.#isInGuide ||= name === 'rPh';
    this.#isInText = (name === 't' || name === 'v') && !this.#isInGuide;
    if (this.#isInText) this.#text ??= '';
  }

  text(text: string): void {
    if (this.#isInText && (this.#text += text).length > MAX_CELL_LENGTH)
      throw tooLarge(this.place, `a cell has more than ${grouped(MAX_CELL_LENGTH)} characters`);
  }

  close(name: string): void {
    this.#isInText = false;
    this.#isInGuide &&= name !== 'rPh';
  }

  take(): string | undefined {
    const text = this.#text;
    this.#text = undefined;
    return text;
  }
}

export async function readSharedStrings(part: Part): Promise<StringTable> {
  const strings = new StringTable();
  const gathered = new CellText(part.place);
  const handler: XmlHandler = {
    open: (name) => gathered.open(name),
    text: (text) => gathered.text(text),
    close(name) {
      gathered.close(name);
      if (name === 'si') strings.push(unescaped(gathered.take() ?? ''));
    },
  };
  const take = (text: string, start: number) => {
    let at = (PLAIN_STRING.lastIndex = start);
    for (let match = PLAIN_STRING.exec(text); match; match = PLAIN_STRING.exec(text)) {
      const stored = match[1] ?? '';
      strings.push(
        unescaped(stored.includes('&') ? stored.replace(/&\w+;/g, (entity) => ENTITIES[entity] ?? entity) : stored),
      );
      at = PLAIN_STRING.lastIndex;
    }
    return at;
  };
  for await (const _ of scanPart(part, handler, { element: 'si', take })) {
    if (strings.length > MAX_STRINGS)
      throw tooLarge(part.place, `the workbook has more than ${grouped(MAX_STRINGS)} shared strings`);
  }
  return strings;
}
