import type { Endpoint } from '../../../model/endpoint.ts';
import type { HttpClient } from '../../http/client.ts';
import type { JsonPage } from '../../records/json-page.ts';
import { ask, Refused } from './ask.ts';
import { Unusable } from './document.ts';
import type { Listing, Surroundings } from './listing.ts';
import type { Resource } from './parents.ts';
import { sampledListing } from './sampled-listing.ts';

/** Many a parent has no children, so a few are tried. */
const PARENTS_TRIED = 5;

type Values = Record<string, string>;

interface Sample {
  listing: Listing;
  page: JsonPage;
  /** What filled its placeholders. */
  values: Values;
}

/** Checks what a spec says of each resource against its first page. Specs leave much out, and are often wrong. */
export class Sampler {
  readonly #client: HttpClient;
  readonly #around: Surroundings;
  readonly #samples = new Map<Resource, Promise<Sample>>();
  /** More requests with a refused login could lock the account. */
  #refusedLogin: Refused | undefined;

  constructor(client: HttpClient, around: Surroundings) {
    this.#client = client;
    this.#around = around;
  }

  /** Throws `Unusable` where there is no page to be had. */
  async listing(resource: Resource): Promise<Listing> {
    return (await this.#sample(resource)).listing;
  }

  #sample(resource: Resource): Promise<Sample> {
    const sample = this.#samples.get(resource) ?? this.#take(resource);
    this.#samples.set(resource, sample);
    return sample;
  }

  async #take({ listing, parent }: Resource): Promise<Sample> {
    if (!parent) return this.#read(listing, listing.endpoint, {});
    const above = await this.#sample(parent.resource);
    let sample: Sample | undefined;
    for (let index = 0; index < Math.min(above.page.count, PARENTS_TRIED) && !sample?.page.count; index++) {
      const values = Object.entries(parent.fields).map(([name, field]) => [
        name,
        above.values[field] ?? above.page.field(index, field),
      ]);
      if (values.every(([, value]) => value))
        sample = await this.#read(listing, { ...listing.endpoint, ...parent.request }, Object.fromEntries(values));
    }
    if (!sample) throw new Unusable('its parent has no record to ask with');
    return sample;
  }

  async #read(declared: Listing, endpoint: Endpoint, values: Values): Promise<Sample> {
    if (this.#refusedLogin) throw this.#refusedLogin;
    const { pagination } = endpoint;
    let isSizeRefused = false;
    const reply = await ask(this.#client, endpoint, { values }).catch((error) => {
      if (error instanceof Refused && error.status === 401) this.#refusedLogin = error;
      // The server's largest page may be smaller than the spec lets on.
      isSizeRefused = error instanceof Refused && [400, 422].includes(error.status) && pagination?.size !== undefined;
      if (!isSizeRefused) throw error;
      return ask(this.#client, sized(endpoint, undefined), { values });
    });
    let listing = sampledListing(declared, reply, this.#around);
    const page = reply.page(listing.envelope.steps);
    // A last page may have no token at all, so a short one is asked for.
    if (listing.doubt && pagination?.size && page.count > 1)
      listing = sampledListing(declared, await ask(this.#client, sized(endpoint, 1), { values }), this.#around, [page]);
    return {
      listing: isSizeRefused ? { ...listing, endpoint: sized(listing.endpoint, undefined) } : listing,
      page,
      values,
    };
  }
}

function sized(endpoint: Endpoint, size: number | undefined): Endpoint {
  const { pagination } = endpoint;
  return {
    ...endpoint,
    pagination: pagination && { ...pagination, size, size_param: size ? pagination.size_param : undefined },
  };
}
