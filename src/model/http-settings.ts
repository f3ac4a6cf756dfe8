/** What `_source.yml` says of a service that is reached over HTTP. */
export interface HttpSettings {
  spec?: { kind?: string; metadata_url?: string; swagger_url?: string };
  auth?: { type: 'none' };
}
