import { readFile } from 'node:fs/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { getDocumentProxy, getResolvedPDFJS } from 'unpdf';
import { counted, grouped } from '../../../model/names.ts';
import { DasError, failure, messageOf, stopIfAborted } from '../../../model/problem.ts';
import type { DataFile } from '../format.ts';
import { faultInStreams, MAX_STREAM_MIB } from './check-streams.ts';
import { draw, type Operation } from './drawing.ts';
import type { Page } from './page.ts';
import { upright } from './upright.ts';

const MAX_MIB = 256;
const MAX_PAGES = 5000;
const AGAIN = 'it may be cut short or still being copied; fetch or save it again';

type PdfPage = Awaited<ReturnType<Awaited<ReturnType<typeof getDocumentProxy>>['getPage']>>;

// Node 20 lacks this, and pdf.js then stops reading a page at its first font.
if (!('transferToFixedLength' in ArrayBuffer.prototype)) {
  Object.defineProperty(ArrayBuffer.prototype, 'transferToFixedLength', {
    configurable: true,
    writable: true,
    value(this: ArrayBuffer, length = this.byteLength) {
      const copy = new Uint8Array(length);
      copy.set(new Uint8Array(this, 0, Math.min(length, this.byteLength)));
      return copy.buffer;
    },
  });
}

export async function* readPages(file: DataFile): AsyncGenerator<Page> {
  const refuse = (message: string, help: string, cause?: unknown) =>
    failure('unreadable', message, { place: file.name, help }, cause);
  if (file.size > MAX_MIB * 2 ** 20) throw refuse(`the PDF is larger than ${MAX_MIB} MiB`, 'split it');
  const bytes = await readFile(file.path);
  if (!bytes.subarray(0, 1024).includes('%PDF-')) throw refuse('this is no PDF file', 'check how it was exported');
  // pdf.js would rebuild what it can of such a file, and leave out the rest.
  if (!bytes.subarray(-1024).includes('%%EOF')) throw refuse('the PDF is damaged: its end is missing', AGAIN);

  const fault = faultInStreams(bytes);
  if (fault === 'damaged') throw refuse('the PDF is damaged: a part of it cannot be unpacked', AGAIN);
  if (fault) throw refuse(`a part of the PDF unpacks to more than ${MAX_STREAM_MIB} MiB`, 'export it again');

  let pdf: Awaited<ReturnType<typeof getDocumentProxy>> | undefined;
  try {
    pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0, stopAtErrors: true });
    const { OPS } = await getResolvedPDFJS();
    const names = new Map(Object.entries(OPS).map(([name, code]) => [code, name]));
    for (const number of pageNumbers(file, pdf.numPages)) {
      await nextTurn();
      stopIfAborted(file.signal);
      yield await readPage(await pdf.getPage(number), names);
    }
  } catch (error) {
    if (error instanceof DasError) throw error;
    if (error instanceof Error && error.name === 'PasswordException')
      throw refuse('the PDF is encrypted', 'save a copy without the password', error);
    throw refuse(`the PDF is damaged: ${messageOf(error)}`, AGAIN, error);
  } finally {
    await pdf?.destroy();
  }
}

async function readPage(page: PdfPage, names: Map<number, string>): Promise<Page> {
  const { fnArray, argsArray } = await page.getOperatorList({ annotationMode: 0 });
  const operations = fnArray.map((code, index): Operation => {
    const [name = '', operands] = [names.get(code), argsArray[index]];
    return [name, name === 'constructPath' ? [names.get(operands[0]), operands[1]] : operands];
  });
  const drawing = draw(
    operations,
    (font) => (page.commonObjs.has(font) && page.commonObjs.get(font).fontMatrix?.[0]) || 0.001,
  );

  // The list of operators ends early, with no error, where pdf.js fails on one.
  const { items } = await page.getTextContent({ disableNormalization: true });
  const letters = (texts: string[]) => texts.join('').replace(/\s/g, '').length;
  const extracted = letters(items.map((item) => ('str' in item ? item.str : '')));
  if (letters(drawing.glyphs.map(({ text }) => text)) + drawing.unseen < extracted)
    throw new Error(`some of the text on page ${page.pageNumber} cannot be placed`);

  const { width, height } = page.getViewport({ scale: 1 });
  page.cleanup();
  return { number: page.pageNumber, ...upright(drawing), pictured: drawing.pictureArea / (width * height) };
}

/** `pages` is a number, or a list such as `1,3-5,8-`. */
function pageNumbers({ name, pins: { pages = '1-' } }: DataFile, count: number): number[] {
  const spans = String(pages)
    .split(',')
    .map((span) => {
      const [, first, dash, last] = /^([1-9]\d*)(-)?(\d+)?$/.exec(span.replaceAll(' ', '')) ?? [];
      return { first: Number(first), last: Number(last ?? (dash ? count : first)) };
    });
  if (!spans.every(({ first, last }) => first <= last && last <= count)) {
    const help = 'in das.spec_ref, write pages as 2, "2-5", "1,3" or "2-"';
    throw failure('unreadable', `there are no pages ${pages}: the PDF has ${counted(count, 'page')}`, {
      place: name,
      help,
    });
  }
  if (spans.reduce((sum, { first, last }) => sum + last - first + 1, 0) > MAX_PAGES)
    throw failure('unreadable', `the PDF has more than ${grouped(MAX_PAGES)} pages`, { place: name, help: 'split it' });
  const numbers = spans.flatMap(({ first, last }) => Array.from({ length: last - first + 1 }, (_, at) => first + at));
  return [...new Set(numbers)].sort((a, b) => a - b);
}
