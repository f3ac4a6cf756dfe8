import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv/dist/2019.js';

export const NO_CORPUS = !process.env.DAS_CORPUS && 'DAS_CORPUS is not set';
export const corpusFile = (name) => join(process.env.DAS_CORPUS, name);

/** What the official ODCS v3.1.0 schema objects to. */
export function odcsErrors(contracts) {
  const schema = JSON.parse(readFileSync(corpusFile('odcs/schema/odcs-json-schema-v3.1.0.json'), 'utf8'));
  const isValid = new Ajv({ strict: false, validateFormats: false }).compile(schema);
  return contracts.flatMap((contract) => (isValid(contract) ? [] : { id: contract.id, errors: isValid.errors }));
}
