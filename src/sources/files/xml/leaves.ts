import type { Attributes, XmlHandler } from './xml-parser.ts';

const NAME = String.raw`[A-Za-z][\w.:-]*`;
const ATTRIBUTES = String.raw`(?:[ \t\n]+${NAME}="[^"<&]*"){1,200}`;
const LEAF = new RegExp(String.raw`([^<&]*)<(${NAME})(${ATTRIBUTES})?(?: ?/>|>([^<&]*)</\2>)`, 'y');
const NO_ATTRIBUTES: Attributes = Object.freeze({});

function attributesOf(written: string): Attributes | undefined {
  const attributes: Record<string, string> = {};
  for (let at = 0; at < written.length; ) {
    const equals = written.indexOf('=', at);
    const name = written.slice(at, equals).trimStart();
    if (Object.hasOwn(attributes, name)) return undefined;
    at = written.indexOf('"', equals + 2) + 1;
    attributes[name] = written.slice(equals + 2, at - 1);
  }
  return attributes;
}

/**
 * Most of a data file is elements like `<a b="c">d</a>`, which a pattern reads several times as fast as sax does.
 * Gives the place where they end, from which sax goes on, and keeps its count of lines right.
 */
export function readLeaves(text: string, start: number, handler: XmlHandler, place: { line: number }): number {
  let at = start;
  LEAF.lastIndex = start;
  for (let leaf = LEAF.exec(text); leaf; leaf = LEAF.exec(text)) {
    const attributes = leaf[3] ? attributesOf(leaf[3]) : NO_ATTRIBUTES;
    if (!attributes) break;
    const [whole, before, name = '', , content] = leaf;
    at += whole.length;
    for (let end = whole.indexOf('\n'); end >= 0; end = whole.indexOf('\n', end + 1)) place.line++;
    if (before) handler.text(before);
    handler.open(name, attributes);
    if (content) handler.text(content);
    handler.close(name);
  }
  return at;
}
