import { parse } from 'yaml';

export const object = (properties, more = {}) => ({ type: 'object', properties, ...more });
export const array = (items) => ({ type: 'array', items });
export const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
export const [text, integer, number, boolean] = ['string', 'integer', 'number', 'boolean'].map((type) => ({ type }));
export const query = (name, schema = integer, more = {}) => ({ name, in: 'query', schema, ...more });
export const json = (schema) => ({ content: { 'application/json': { schema } } });

/** An operation that answers with a schema. */
export const answers = (schema, parameters = [], more = {}) => ({
  parameters,
  responses: { 200: json(schema) },
  ...more,
});
export const get = (...how) => ({ get: answers(...how) });

export const openapi = (paths, schemas = {}, more = {}) => ({
  openapi: '3.1.0',
  info: { title: 'Shop', version: '1' },
  paths,
  components: { schemas },
  ...more,
});

const settingsOf = ({ customProperties = [] }) =>
  Object.fromEntries(customProperties.map(({ property, value }) => [property.replace('das.', ''), value]));

/** Bootstraps a project, and gives what it wrote and said. A column is its type, with `!` if required and `?` if sparse. */
export async function bootstrapped(shop, options = {}) {
  const [skipped, notices] = [{}, []];
  const results = await shop.bootstrap({
    onSkipped: (name, reason) => Object.assign(skipped, { [name]: reason }),
    onNotice: (notice) => notices.push(notice),
    ...options,
  });
  const written = results
    .filter(({ outcome }) => outcome === 'written')
    .map(({ name, file, key, notices: own }) => {
      const source = shop.read(file);
      const contract = parse(source);
      const columns = contract.schema[0].properties.map((column) => [
        column.name,
        column.physicalType + (column.required ? '!' : '') + (settingsOf(column).sparse ? '?' : ''),
      ]);
      return [name, { ...settingsOf(contract), key, columns: Object.fromEntries(columns), notices: own, source }];
    });
  return { results, skipped, notices, contracts: Object.fromEntries(written) };
}
