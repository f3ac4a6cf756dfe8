import sax from 'sax';
import { type DasError, failure } from '../../../model/problem.ts';
import { readPlainTags } from './plain-tags.ts';

export const MAX_DEPTH = 256;
/** For one name, attribute value or comment. Longer texts come in pieces. */
const MAX_TOKEN_LENGTH = 4 * 1024 * 1024;
Object.assign(sax, { MAX_BUFFER_LENGTH: MAX_TOKEN_LENGTH });

export type Attributes = Readonly<Record<string, string>>;

/** Names come as they are written, with any prefix. One text, or a CDATA section, may come in several pieces. */
export interface XmlHandler {
  open(name: string, attributes: Attributes): void;
  text(text: string): void;
  close(name: string): void;
}

/** What a handler throws to have the file refused at the line in hand. */
export class XmlFault extends Error {
  readonly help: string | undefined;

  constructor(message: string, help?: string) {
    super(message);
    this.help = help;
  }
}

const CAUSES = new Map([
  ['Unclosed root tag', 'the file ends before its elements are closed, so it may be cut off'],
  ['Unexpected end', 'the file ends inside a tag, so it may be cut off'],
  ['Unexpected close tag', 'a closing tag does not match the element that is open'],
  [
    'Invalid character entity',
    'an entity is unknown or external, is declared with & or < in its text, or stands for a character that XML forbids',
  ],
  ['Invalid character in entity name', 'an & begins no entity; in text it is written &amp;'],
  ['Unencoded <', 'a < begins no tag; in text it is written &lt;'],
  ['Non-whitespace before first tag', 'the file does not begin with a tag'],
  ['Max buffer length exceeded', 'a name, attribute or comment is longer than the limit of 4 MiB'],
]);

/** Only an entity that is a short plain text gets a value, so none can grow or reach outside the file. */
const ENTITY = /<!ENTITY\s+([^\s%]+)\s+(?:"([^"&<%]{1,1024})"|'([^'&<%]{1,1024})')?/g;

/** sax asks whether a tag has an attribute already, and if so drops the second in silence. */
const REFUSING_REPEATS: ProxyHandler<object> = {
  getOwnPropertyDescriptor(attributes, name) {
    if (!Object.hasOwn(attributes, name)) return undefined;
    throw new XmlFault(`not well-formed XML: a tag has the attribute ${String(name)} twice`);
  },
  set: (attributes, name, value) => Reflect.set(attributes, name, value),
};

const IN_TEXT = (sax as unknown as { STATE: { TEXT: number } }).STATE.TEXT;

/** A strict parser for text that comes in chunks. It never reads an external DTD or entity. */
export class XmlParser {
  readonly #parser = sax.parser(true) as sax.SAXParser & { state: number };
  readonly #file: string;
  readonly #handler: XmlHandler;
  #depth = 0;
  #endedInReturn = false;
  #sawRoot = false;
  /** sax is being told of tags that the handler has had. */
  #isCatchingUp = false;

  constructor(file: string, handler: XmlHandler) {
    this.#file = file;
    this.#handler = handler;
    const parser = this.#parser;
    let attributes: Attributes = {};
    parser.onopentagstart = (tag) => {
      attributes = tag.attributes as Attributes;
      tag.attributes = new Proxy<Record<string, string>>(attributes, REFUSING_REPEATS);
    };
    parser.onopentag = ({ name }) => {
      if (this.#depth === 0 && this.#sawRoot) throw new XmlFault('a second root element follows the first');
      if (++this.#depth > MAX_DEPTH) throw new XmlFault(`elements are nested deeper than the limit of ${MAX_DEPTH}`);
      this.#sawRoot = true;
      if (!this.#isCatchingUp) handler.open(name, attributes);
    };
    parser.onclosetag = (name) => {
      this.#depth--;
      handler.close(name);
    };
    parser.ontext = parser.oncdata = (text) => handler.text(text);
    parser.ondoctype = (doctype) => {
      for (const [, name = '', double, single] of doctype.matchAll(ENTITY))
        if (!/^(amp|lt|gt|quot|apos)$/.test(name)) parser.ENTITIES[name] = double ?? single ?? '';
    };
    parser.onerror = ({ message }) => {
      const cause = message.replace(/\.?\n.*/s, '');
      throw new XmlFault(`not well-formed XML: ${CAUSES.get(cause.replace(/:.*/, '')) ?? cause}`);
    };
  }

  get line(): number {
    return this.#parser.line + 1;
  }

  /** XML reads every line end as a line feed, which sax leaves to its caller. */
  write(chunk: string): void {
    const rest = this.#endedInReturn && chunk.startsWith('\n') ? chunk.slice(1) : chunk;
    if (chunk) this.#endedInReturn = chunk.endsWith('\r');
    const text = rest.includes('\r') ? rest.replace(/\r\n?/g, '\n') : rest;
    this.#placing(() => {
      const parser = this.#parser;
      for (let at = 0; at < text.length; ) {
        const tagStart = text.indexOf('<', at);
        const tagEnd = (tagStart >= 0 && text.indexOf('>', tagStart) + 1) || text.length;
        parser.write(text.slice(at, tagEnd));
        at = tagEnd;
        if (parser.state !== IN_TEXT || this.#depth === 0) continue;
        parser.flush();
        const { end, open } = readPlainTags(text, at, MAX_DEPTH - this.#depth, this.#handler, parser);
        at = end;
        this.#isCatchingUp = true;
        for (const name of open) parser.write(`<${name}>`);
        this.#isCatchingUp = false;
      }
    });
  }

  end(): void {
    if (!this.#sawRoot) throw this.refusal('the file holds no XML element');
    this.#placing(() => this.#parser.close());
  }

  refusal(message: string, help?: string): DasError {
    return failure('unreadable', message, { place: `${this.#file}:${this.line}`, help });
  }

  #placing(work: () => void): void {
    try {
      work();
    } catch (error) {
      throw error instanceof XmlFault ? this.refusal(error.message, error.help) : error;
    }
  }
}
