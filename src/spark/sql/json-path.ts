import { itemsOf, membersOf } from './json.ts';
import { lambda, once, present, quoted, refuse } from './term.ts';

/** From a node to the one below it, or to all of its items. */
type Step = ((node: string) => string) | 'all';

/** Of a repeated key, both engines take the first. */
const member = (key: string) => (node: string) => `${membersOf(node)}[${quoted(`|${key}`)}]`;
const item = (position: string) => (node: string) => `get(${itemsOf(node)}, ${position})`;

function pointerStep(spelled: string): Step {
  const key = spelled.replaceAll('~1', '/').replaceAll('~0', '~');
  if (!/^(0|[1-9]\d{0,8})$/.test(key)) return member(key);
  return (node) => once(node, (owner) => `coalesce(${item(key)(owner)}, ${member(key)(owner)})`);
}

const PATH_STEP = /\[(\*|\d{1,9})\]|\."([^"\\]*)"/g;

function stepsOf(path: string): Step[] {
  if (!path.startsWith('$')) return /^(\/|$)/.test(path) ? path.split('/').slice(1).map(pointerStep) : [member(path)];
  if (path.replace(PATH_STEP, '') !== '$') refuse(`the JSON path ${path}`);
  return [...path.matchAll(PATH_STEP)].map(([, position, key = '']) =>
    position === '*' ? 'all' : position ? item(position) : member(key),
  );
}

/** The node at a JSON pointer or path. Where the path has a `[*]`, a list of those that exist. */
export function follow(root: string, path: string): { sql: string; isList: boolean } {
  const steps = stepsOf(path);
  if (!steps.includes('all'))
    return { sql: steps.reduce<string>((node, step) => (step === 'all' ? node : step(node)), root), isList: false };
  const descend = (nodes: string, step: Step) =>
    step === 'all'
      ? `flatten(${present(`transform(${nodes}, ${lambda(itemsOf)})`)})`
      : present(`transform(${nodes}, ${lambda(step)})`);
  const found = (top: string) => `CASE WHEN ${top} IS NOT NULL THEN ${steps.reduce(descend, `array(${top})`)} END`;
  return { sql: once(root, found), isList: true };
}
