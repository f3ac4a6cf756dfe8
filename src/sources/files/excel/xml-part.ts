import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import { type Attributes, type XmlHandler, XmlParser } from '../xml/xml-parser.ts';
import { damaged, type Part } from './archive.ts';

/** An element that is still unfinished after this many characters goes to the parser. */
const MOST_HELD_BACK = 256 * 1024;

/** Reads the usual spelling of an element that repeats, several times faster than the parser would. */
export interface Shortcut {
  element: string;
  /** Takes as many whole elements as it can from `start` on, and gives where it stopped. */
  take(text: string, start: number): number;
}

export const localName = (name: string) => name.slice(name.indexOf(':') + 1);

async function* textOf(part: Part): AsyncGenerator<[text: string, bytes: number]> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (const chunk of part.chunks()) {
    decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? 'utf-8', { fatal: true });
    let text: string;
    try {
      text = decoder.decode(chunk, { stream: true });
    } catch (error) {
      throw damaged(part.place, 'its text is not valid Unicode', error);
    }
    yield [text, chunk.length];
  }
}

/** Parses a part, with element names bare of their prefixes. Yields the share that is done after each chunk. */
export async function* scanPart(part: Part, handler: XmlHandler, shortcut: Shortcut): AsyncGenerator<number> {
  let closed = false;
  const parser = new XmlParser(part.place, {
    open: (name, attributes) => handler.open(localName(name), attributes),
    text: (text) => handler.text(text),
    close(name) {
      closed = localName(name) === shortcut.element;
      handler.close(localName(name));
    },
  });
  const endTag = new RegExp(`</(?:\\w+:)?${shortcut.element}>`, 'g');
  let [rest, done, isBetweenElements] = ['', 0, false];
  for await (const [chunk, bytes] of textOf(part)) {
    const text = rest + chunk;
    let at = 0;
    for (;;) {
      if (isBetweenElements) at = shortcut.take(text, at);
      endTag.lastIndex = at;
      const tag = endTag.exec(text);
      if (!tag) break;
      parser.write(text.slice(at, tag.index));
      // Inside a comment or CDATA, this closes nothing.
      closed = false;
      parser.write(tag[0]);
      [at, isBetweenElements] = [tag.index + tag[0].length, closed];
    }
    rest = text.slice(at);
    if (rest.length > MOST_HELD_BACK) {
      parser.write(rest);
      [rest, isBetweenElements] = ['', false];
    }
    yield (done += bytes) / part.size;
  }
  parser.write(rest);
  parser.end();
  yield 1;
}

/** Calls `visit` for each element of a part that says all in its attributes. */
export async function eachElement(part: Part, visit: (name: string, attributes: Attributes, parent?: string) => void) {
  const open: string[] = [];
  const parser = new XmlParser(part.place, {
    open(name, attributes) {
      visit(localName(name), attributes, open.at(-1));
      open.push(localName(name));
    },
    text: () => undefined,
    close: () => open.pop(),
  });
  for await (const [text] of textOf(part)) parser.write(text);
  parser.end();
}
