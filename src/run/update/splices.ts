import {
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  type Node,
  stringify,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import { yamlText } from '../../../generators/yaml-text.ts';

/** Text to put in place of that between two offsets. */
export type Splice = [from: number, to: number, text: string];

const flow = (value: unknown) =>
  stringify(value, {
    collectionStyle: 'flow',
    compat: 'yaml-1.1',
    lineWidth: 0,
    blockQuote: false,
    doubleQuotedAsJSON: true,
  }).trim();
/** Spelled so that it is also safe between braces. */
const inline = (value: unknown) => flow([value]).slice(1, -1).trim();

const startOf = (node: unknown): number =>
  isPair(node) ? startOf(node.key) : isNode(node) ? (node.range?.[0] ?? 0) : 0;
const columnAt = (text: string, offset: number) => offset - text.lastIndexOf('\n', offset - 1) - 1;

/** Where a node's last value ends. A block's own range takes in the comments that follow it. */
function endOf(node: unknown): number {
  if (isPair(node)) return Math.max(endOf(node.key), endOf(node.value));
  if (isCollection(node) && !node.flow) return endOf(node.items.at(-1));
  return isNode(node) ? (node.range?.[1] ?? 0) : 0;
}

/** Lines after a block's last, and after the comments that are indented as part of that one. */
function below(text: string, block: Node, lines: string): Splice {
  const end = endOf(block) - 1;
  const deeper = ` {${columnAt(text, startOf(block)) + 1},}#[^\\n]*`;
  const at = end + (new RegExp(`^[^\\n]*(\\n${deeper})*`).exec(text.slice(end))?.[0].replace(/\r$/, '').length ?? 0);
  return [at, at, `\n${lines.slice(0, -1)}`];
}

function inBrackets(collection: YAMLMap | YAMLSeq, entries: string[]): Splice {
  const last = collection.items.at(-1);
  const at = last ? endOf(last) : startOf(collection) + 1;
  return [at, at, (last ? ', ' : '') + entries.join(', ')];
}

const indentOf = (text: string, block: Node) => ' '.repeat(columnAt(text, startOf(block)));
const pairOf = (map: YAMLMap, key: string) => map.items.find((pair) => isScalar(pair.key) && pair.key.value === key);

/** `remarked` are the same items with their comments. */
export function appending(text: string, list: unknown, items: unknown[], remarked: unknown[]): Splice | undefined {
  if (!isSeq(list)) return undefined;
  if (list.flow) return inBrackets(list, items.map(inline));
  const [last, indent] = [list.items.at(-1), indentOf(text, list)];
  const isFlow = isCollection(last) && last.flow;
  return below(
    text,
    list,
    isFlow ? items.map((item) => `${indent}- ${flow(item)}\n`).join('') : yamlText(remarked, indent),
  );
}

export function setting(text: string, map: unknown, key: string, value: unknown): Splice | undefined {
  if (!isMap(map)) return undefined;
  const pair = pairOf(map, key);
  if (!pair)
    return map.flow
      ? inBrackets(map, [`${key}: ${inline(value)}`])
      : below(text, map, yamlText({ [key]: value }, indentOf(text, map)));
  const from = startOf(pair.value);
  const old = text.slice(from, endOf(pair.value)).trimEnd();
  const bare = /^key: (.*)\n$/.exec(yamlText({ key: value }))?.[1];
  return [from, from + old.length, map.flow || bare === undefined ? inline(value) : bare];
}

export function removing(text: string, holder: unknown, step: string | number): Splice | undefined {
  if (!isCollection(holder)) return undefined;
  const items: unknown[] = holder.items;
  const index = isMap(holder) ? items.indexOf(pairOf(holder, String(step))) : Number(step);
  if (index < 0) return undefined;
  const [start, end] = [startOf(items[index]), endOf(items[index])];
  if (holder.flow) return index > 0 ? [endOf(items[index - 1]), end, ''] : [start, startOf(items[1]), ''];
  const from = isSeq(holder) ? text.lastIndexOf('-', start) : start;
  const to = end + text.slice(end).search(/\r?\n|$/);
  // A comment on the lines that go stays, where they stood.
  const comments = text.slice(from, to).match(/(?<=\s)#[^\r\n]*/g);
  if (comments) return [from, to, comments.join(`\n${indentOf(text, holder)}`)];
  const lineStart = text.slice(0, from).search(/\r?\n *$/);
  return lineStart < 0 ? undefined : [lineStart, to, ''];
}
