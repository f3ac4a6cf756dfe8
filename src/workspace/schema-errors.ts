import type { ErrorObject } from 'ajv';
import { didYouMean, nearest } from '../model/names.ts';

const TYPE_WORDS: Record<string, string> = {
  object: 'a map of keys',
  array: 'a list',
  string: 'text',
  number: 'a number',
  integer: 'a whole number',
  boolean: 'true or false',
  null: 'empty',
};

/** What a schema objects to, in a user's words. */
export function explain(error: ErrorObject): { path: string[]; message: string; help?: string } {
  const path = error.instancePath
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  const subject = path.findLast((step) => !/^\d+$/.test(step)) ?? 'the file';
  switch (error.keyword) {
    case 'additionalProperties': {
      const key = error.params.additionalProperty;
      const known = Object.keys(error.parentSchema?.properties ?? {});
      return { path: [...path, key], message: `unknown key ${key}`, help: didYouMean(key, known) };
    }
    case 'required':
      return { path, message: `${error.params.missingProperty} is missing` };
    case 'enum': {
      const allowed: unknown[] = error.params.allowedValues;
      const [typed, known] = [String(error.data), allowed.map(String)];
      if (allowed.length > 6 || (typed.length > 3 && nearest(typed, known)))
        return { path, message: `${subject} cannot be ${quoted(error.data)}`, help: didYouMean(typed, known) };
      return { path, message: `${subject} must be ${allowed.map(quoted).join(' or ')}` };
    }
    case 'pattern':
      return { path, message: `${subject} cannot be ${quoted(error.data)}`, help: error.parentSchema?.description };
    case 'minItems':
    case 'minLength':
      return { path, message: `${subject} is empty` };
    case 'type': {
      const words = [error.params.type].flat().map((type) => TYPE_WORDS[type]);
      return { path, message: `${subject} must be ${words.join(' or ')}` };
    }
    default:
      return { path, message: `${subject} ${error.message}` };
  }
}

function quoted(value: unknown): string {
  return JSON.stringify(value);
}
