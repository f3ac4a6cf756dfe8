import { readFile } from 'node:fs/promises';
import type { Discovered, DiscoverOptions, SourceContext } from '../../../model/source.ts';
import type { HttpClient } from '../../http/client.ts';
import { Spec } from './document.ts';
import { findSpec, specText } from './find-spec.ts';
import { fromSample } from './from-sample.ts';
import { fromSpec } from './from-spec.ts';

/** A REST service's resources, from its OpenAPI spec if it has one. With `options.spec`, the client is not used. */
export async function discover(
  client: HttpClient,
  context: SourceContext,
  options: DiscoverOptions = {},
): Promise<Discovered[]> {
  if (options.spec)
    return fromSpec(new Spec(specText(await readFile(options.spec)), options.spec), undefined, context, options);
  const spec = await findSpec(client, context);
  return spec ? fromSpec(spec, client, context, options) : fromSample(client, context, options);
}
