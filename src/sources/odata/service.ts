import { readFile } from 'node:fs/promises';
import type { SourceContext, SourceSettings } from '../../model/source.ts';
import { HttpClient } from '../http/client.ts';
import { isSuccess } from '../http/message.ts';
import { type EntitySet, entitySets } from './metadata/entity-set.ts';
import { Schemas } from './metadata/schemas.ts';

export interface Metadata {
  schemas: Schemas;
  sets: EntitySet[];
}

/** One OData service. Nothing is checked or contacted before it is needed, as a saved `$metadata` is read offline. */
export class Service {
  readonly settings: SourceSettings;
  readonly #context: SourceContext;
  #client: HttpClient | undefined;
  #metadata: Promise<Metadata> | undefined;

  constructor(context: SourceContext) {
    this.settings = context.settings;
    this.#context = context;
  }

  get client(): HttpClient {
    this.#client ??= new HttpClient(this.#context);
    return this.#client;
  }

  get notices(): string[] {
    return [...(this.#client?.notices ?? [])];
  }

  /** Whether `_source.yml` gives this query parameter. */
  hasParameter(parameter: string): boolean {
    return parameter in (this.settings.params ?? {}) || new URL(this.settings.endpoint).searchParams.has(parameter);
  }

  metadata(): Promise<Metadata> {
    this.#metadata ??= this.#fetchMetadata();
    return this.#metadata;
  }

  async close(): Promise<void> {
    await this.#client?.close();
  }

  async #fetchMetadata(): Promise<Metadata> {
    const url = this.client.url(this.settings.spec?.metadata_url ?? '$metadata');
    // Business Central's addresses often end in a company, and its $metadata is above that.
    url.pathname = url.pathname.replace(/\/compan(y|ies)\([^/]*\)(?=\/\$metadata$)/i, '');
    const response = await this.client.request({ url, headers: { accept: 'application/xml' }, tolerate: [400, 404] });
    if (!isSuccess(response)) {
      throw this.client.refusal(
        response,
        'in _source.yml, endpoint must be the service root, not an entity set, and metadata_url its $metadata',
      );
    }
    return metadataOf(response.body, this.#context.redact(url.href));
  }
}

export async function savedMetadata(path: string): Promise<Metadata> {
  return metadataOf(await readFile(path), path);
}

function metadataOf(bytes: Uint8Array, where: string): Metadata {
  const schemas = new Schemas(bytes, where);
  return { schemas, sets: entitySets(schemas) };
}
