import type { SourceContext } from '../../../model/source.ts';
import type { HttpClient } from '../../http/client.ts';
import { isSuccess } from '../../http/message.ts';
import { FINAL_STATUSES } from './ask.ts';
import { Spec } from './document.ts';
import { placement } from './place.ts';

/** Where frameworks put a spec: FastAPI, Swagger, springdoc, ASP.NET, NestJS and Django REST, among others. */
const USUAL_PLACES = [
  'openapi.json',
  'swagger.json',
  'openapi.yaml',
  'swagger.yaml',
  'v3/api-docs',
  'v2/api-docs',
  'swagger/v1/swagger.json',
  'openapi/v1.json',
  'api-docs',
  'api-json',
  'api/schema/',
];
const NAMES_VERSION = /(^|[{,]\s*)["']?(openapi|swagger)["']?\s*:\s*["']?\d/m;
const ACCEPT = { accept: 'application/json, application/yaml;q=0.9, */*;q=0.1' };

export const specText = (bytes: Uint8Array) => new TextDecoder().decode(bytes);

/** The service's spec: at `swagger_url`, or at a usual place below the endpoint or its origin. */
export async function findSpec(client: HttpClient, { settings, redact }: SourceContext): Promise<Spec | undefined> {
  const given = settings.spec?.swagger_url && client.url(settings.spec.swagger_url);
  // This one is only what `das source add` guesses. Any other is the user's word.
  if (given && given.href !== client.url('swagger.json').href) {
    const response = await client.request({ url: given, headers: ACCEPT, tolerate: [404] });
    if (!isSuccess(response))
      throw client.refusal(
        response,
        'correct spec.swagger_url in _source.yml, or remove it to have the spec looked for',
      );
    return new Spec(specText(response.body), redact(given.href));
  }
  const places = [
    client.url('swagger.json'),
    ...USUAL_PLACES.map((place) => client.url(place)),
    ...USUAL_PLACES.map((place) => new URL(`/${place}`, client.url(''))),
  ];
  for (const url of new Map(places.map((place) => [place.href, place])).values()) {
    const response = await client.request({ url, headers: ACCEPT, tolerate: FINAL_STATUSES });
    // A password that is refused twenty times over would lock its account.
    if (response.status === 401 && settings.auth?.type === 'basic') break;
    const text = isSuccess(response) ? specText(response.body) : '';
    if (!NAMES_VERSION.test(text) || text.trimStart().startsWith('<')) continue;
    const spec = new Spec(text, redact(url.href));
    // A spec at the root of the host may be that of another service.
    if (url.href.startsWith(client.url('/').href) || placement(spec, settings.endpoint, true).isCovered) return spec;
  }
  return undefined;
}
