import { oneLine } from '../names.ts';

/** In an object literal, a plain `__proto__` key would set the prototype. */
export function propertyName(name: string): string {
  if (name === '__proto__') return '["__proto__"]';
  return /^[a-z_]\w*$/i.test(name) ? name : JSON.stringify(name);
}

/** Text from a source can neither end the comment nor start a tag such as `@internal`. */
export function docComment(parts: (string | undefined)[], indent = ''): string {
  const text = oneLine(parts.filter(Boolean).join(' '));
  return text ? `${indent}/** ${text.replaceAll('*/', '*\\/').replaceAll('@', '&#64;')} */\n` : '';
}
