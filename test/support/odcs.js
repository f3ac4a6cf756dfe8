import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv/dist/2019.js';
import { parse } from 'yaml';
import { CORPUS } from './corpus.js';

let validate;

/** What the official ODCS v3.1.0 schema, from the corpus, has against a contract. */
export function odcsErrors(contract) {
  validate ??= new Ajv({ strict: false, validateFormats: false }).compile(
    JSON.parse(readFileSync(join(CORPUS, 'odcs/schema/odcs-json-schema-v3.1.0.json'), 'utf8')),
  );
  return validate(parse(contract)) ? [] : validate.errors;
}
