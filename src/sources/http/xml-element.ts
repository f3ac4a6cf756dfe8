import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding-lite.js';
import sax from 'sax';

const DEEPEST = 200;
/** Operations and vocabularies say nothing of rows, and can be most of a document. */
const UNUSED = new Set(['Action', 'ActionImport', 'Function', 'FunctionImport', 'Term']);

/** An element of `$metadata`, or of an answer from S3. Names have no prefix, so `sap:label` is `label`. */
export interface Element {
  name: string;
  attributes: Record<string, string | undefined>;
  children: Element[];
  text: string;
}

const localName = (name: string) => name.slice(name.indexOf(':') + 1);

/** The root element. Throws where the XML is not well-formed. */
export function parseElements(bytes: Uint8Array): Element | undefined {
  const document: Element = { name: '', attributes: {}, children: [], text: '' };
  const open = [document];
  const parser = sax.parser(true);
  parser.onerror = ({ message }) => {
    throw new Error(`line ${parser.line + 1}: ${message.split('\n')[0]}`);
  };
  parser.onopentag = (tag) => {
    if (open.length > DEEPEST) throw new Error(`line ${parser.line + 1}: elements are nested over ${DEEPEST} deep`);
    const element: Element = { name: localName(tag.name), attributes: {}, children: [], text: '' };
    for (const [name, value] of Object.entries(tag.attributes)) element.attributes[localName(name)] ??= String(value);
    if (!UNUSED.has(element.name)) open.at(-1)?.children.push(element);
    open.push(element);
  };
  parser.onclosetag = () => open.pop();
  parser.ontext = parser.oncdata = (text) => {
    const element = open.at(-1);
    if (element?.children.length === 0) element.text += text;
  };
  parser.write(textOf(bytes)).close();
  return document.children[0];
}

/** A byte-order mark outranks the declaration, which an editor does not update. */
function textOf(bytes: Uint8Array): string {
  const declared = /^<\?xml[^>]+encoding=["']((?!utf)[\w-]+)/i.exec(String.fromCharCode(...bytes.subarray(0, 100)));
  return new TextDecoder(getBOMEncoding(bytes) ?? declared?.[1] ?? 'utf-8', { fatal: true }).decode(bytes);
}

export function children(parent: Element | undefined, name: string): Element[] {
  return parent?.children.filter((element) => element.name === name) ?? [];
}

export function child(parent: Element | undefined, name: string): Element | undefined {
  return parent?.children.find((element) => element.name === name);
}

export function nameOf({ attributes }: Element): string {
  return attributes.Name ?? '';
}
