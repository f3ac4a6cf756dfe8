import { listOf, type Node, nodeOf, type Spec, textOf, Unusable } from './document.ts';
import type { Shape, ShapeOf } from './shape.ts';

export interface Parameter {
  name: string;
  /** `body` is a member of a POST's JSON body. */
  place: 'path' | 'query' | 'header' | 'cookie' | 'body' | 'formData';
  required: boolean;
  shape: Shape;
  description: string;
  /** What stands between the items of a list. Absent where the parameter is repeated. */
  separator?: string;
}

/** What a spec says of a request, the same for every version. */
export interface Operation {
  method: 'GET' | 'POST';
  /** As the spec has it. */
  path: string;
  /** The same path, below the endpoint. */
  address: string;
  description?: string;
  parameters: Parameter[];
  /** The schema of a successful response. */
  response: unknown;
  hasLinkHeader: boolean;
  /** The ways to log in, of which one will do. */
  security: Node[];
}

const SEPARATORS: Record<string, string> = { ssv: ' ', spaceDelimited: ' ', pipes: '|', pipeDelimited: '|', tsv: '\t' };
const isJson = (mediaType: string) => /^[\w*-]+\/([\w.*-]+\+)?(json|\*)\s*(;|$)/i.test(mediaType);

export function readOperation(
  spec: Spec,
  shapeOf: ShapeOf,
  method: Operation['method'],
  path: string,
  item: Node,
): Omit<Operation, 'address'> {
  const operation = nodeOf(item[method.toLowerCase()]);
  const responses = nodeOf(operation.responses);
  const status = ['200', '206', '2XX', '2xx', 'default'].find((code) => code in responses);
  if (status === undefined) throw new Unusable('it has no response with status 200');
  const response = spec.resolved(responses[status]);
  const produces = listOf(operation.produces ?? spec.root.produces).map(String);
  if (produces.length > 0 && !produces.some(isJson)) throw new Unusable('it does not answer in JSON');

  const declared = [...listOf(item.parameters), ...listOf(operation.parameters)].map((value) => spec.resolved(value));
  // The operation's own replace those of its path.
  const distinct = [...new Map(declared.map((parameter) => [`${parameter.in} ${parameter.name}`, parameter])).values()];
  const body = shapeOf(
    distinct.find((parameter) => parameter.in === 'body')?.schema ??
      jsonSchema(spec.resolved(operation.requestBody), 'it takes a body that is not JSON'),
  );
  return {
    method,
    path,
    description: textOf(operation.summary) ?? textOf(operation.description),
    parameters: withPagingMembers(shapeOf, [
      ...distinct.filter((parameter) => parameter.in !== 'body').map((node) => readParameter(node, shapeOf, spec)),
      ...[...(method === 'POST' ? body.members : [])].map(([name, schema]): Parameter => {
        const shape = shapeOf(schema);
        const description = textOf(shape.keywords.description) ?? '';
        return { name, place: 'body', required: body.required.has(name), shape, description };
      }),
    ]),
    response: response.schema ?? jsonSchema(response, 'it does not answer in JSON'),
    hasLinkHeader: Object.keys(nodeOf(response.headers)).some((name) => name.toLowerCase() === 'link'),
    security: listOf(operation.security ?? spec.root.security).map(nodeOf),
  };
}

function jsonSchema({ content }: Node, otherwise: string): unknown {
  const types = Object.keys(nodeOf(content));
  const type = types.find((name) => name.startsWith('application/json')) ?? types.find(isJson);
  if (type === undefined && types.length > 0) throw new Unusable(otherwise);
  return type && nodeOf(nodeOf(content)[type]).schema;
}

function readParameter(node: Node, shapeOf: ShapeOf, { isVersion2 }: Spec): Parameter {
  const shape = shapeOf(node.schema ?? node);
  const repeats = isVersion2 ? node.collectionFormat === 'multi' : (node.explode ?? (node.style ?? 'form') === 'form');
  return {
    name: String(node.name),
    place: node.in as Parameter['place'],
    required: node.required === true,
    shape,
    description: textOf(node.description) ?? textOf(shape.keywords.description) ?? '',
    separator: repeats ? undefined : (SEPARATORS[String(node.collectionFormat ?? node.style)] ?? ','),
  };
}

/** Paging may be grouped in one object, whose members are sent as `page[size]` in a query and `page.size` in a body. */
function withPagingMembers(shapeOf: ShapeOf, parameters: Parameter[]): Parameter[] {
  return parameters.flatMap((group) => {
    if (group.shape.kind !== 'object' || !/^(page|paging|pagination)$/i.test(group.name)) return group;
    return [...group.shape.members].map(([member, schema]) => ({
      ...group,
      name: group.place === 'body' ? `${group.name}.${member}` : `${group.name}[${member}]`,
      required: false,
      shape: shapeOf(schema),
    }));
  });
}
