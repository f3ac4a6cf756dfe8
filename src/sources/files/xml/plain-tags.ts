import type { Attributes, XmlHandler } from './xml-parser.ts';

const NAME = String.raw`[A-Za-z][\w.:-]*`;
const ATTRIBUTES = String.raw`(?:[ \t\n]+${NAME}="[^"<&]*"){1,200}`;
/** Text, and then a closing tag, an opening one, or a whole element that holds only text. */
const TAG = new RegExp(
  String.raw`([^<&]*)<(?:/(${NAME})>|(${NAME})(${ATTRIBUTES})?(?: ?(/)>|>(?:([^<&]*)</\3>)?))`,
  'y',
);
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
 * Most of a data file is tags like `<a b="c">`, and text with no entity, which a pattern reads several times as fast as
 * sax does. It goes at most `room` levels deep, closes only what it has opened, and keeps the count of lines right.
 * Gives the place from which sax goes on, and the elements that are open there.
 */
export function readPlainTags(text: string, start: number, room: number, handler: XmlHandler, place: { line: number }) {
  const open: string[] = [];
  let end = (TAG.lastIndex = start);
  for (let tag = TAG.exec(text); tag; tag = TAG.exec(text)) {
    const attributes = tag[4] ? attributesOf(tag[4]) : NO_ATTRIBUTES;
    const [whole, before, closing, name = '', , slash, content] = tag;
    if (!attributes || (closing ? closing !== open.at(-1) : open.length === room)) break;
    end += whole.length;
    for (let at = whole.indexOf('\n'); at >= 0; at = whole.indexOf('\n', at + 1)) place.line++;
    if (before) handler.text(before);
    if (closing) {
      open.pop();
      handler.close(closing);
      continue;
    }
    handler.open(name, attributes);
    if (content) handler.text(content);
    if (slash || content !== undefined) handler.close(name);
    else open.push(name);
  }
  return { end, open };
}
