import sax from 'sax';
import { type DasError, failure } from '../../../model/problem.ts';

export const MAX_DEPTH = 256;

export type Attributes = Record<string, string>;

/** Names come as they are written, with any prefix. One text, or a CDATA section, may come in several pieces. */
export interface XmlHandler {
  open(name: string, attributes: Attributes): void;
  text(text: string): void;
  close(name: string): void;
}

const CAUSES = new Map([
  ['Unclosed root tag', 'the file ends before its elements are closed, so it may be cut short'],
  ['Unexpected end', 'the file ends inside a tag, so it may be cut short'],
  ['Unexpected close tag', 'a closing tag does not match the element that is open'],
  ['Invalid character entity', 'an entity is unknown, or stands for a character that XML forbids'],
  ['Invalid character in entity name', 'an & begins no entity; in text it is written &amp;'],
  ['Unencoded <', 'a < begins no tag; in text it is written &lt;'],
]);

/** A strict parser for text that comes in chunks. It never reads a DTD or an external entity. */
export class XmlParser {
  readonly #parser = sax.parser(true);
  readonly #file: string;
  #endedInReturn = false;
  #sawRoot = false;

  constructor(file: string, handler: XmlHandler) {
    this.#file = file;
    let depth = 0;
    this.#parser.onopentag = ({ name, attributes }) => {
      if (depth === 0 && this.#sawRoot) throw this.refusal('a second root element follows the first');
      if (++depth > MAX_DEPTH) throw this.refusal(`elements are nested more than ${MAX_DEPTH} deep`);
      this.#sawRoot = true;
      handler.open(name, attributes as Attributes);
    };
    this.#parser.onclosetag = (name) => {
      depth--;
      handler.close(name);
    };
    this.#parser.ontext = this.#parser.oncdata = (text) => handler.text(text);
    this.#parser.onerror = ({ message }) => {
      const cause = message.replace(/\.?\n.*/s, '');
      throw this.refusal(`not well-formed XML: ${CAUSES.get(cause) ?? cause}`);
    };
  }

  get line(): number {
    return this.#parser.line + 1;
  }

  /** XML reads every line end as a line feed, which sax leaves to its caller. */
  write(chunk: string): void {
    const text = this.#endedInReturn && chunk.startsWith('\n') ? chunk.slice(1) : chunk;
    if (chunk) this.#endedInReturn = chunk.endsWith('\r');
    this.#parser.write(text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text);
  }

  end(): void {
    if (!this.#sawRoot) throw this.refusal('the file holds no XML element');
    this.#parser.close();
  }

  refusal(message: string, help?: string): DasError {
    return failure('unreadable', message, { place: `${this.#file}:${this.line}`, help });
  }
}
