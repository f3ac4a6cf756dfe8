export interface HttpRequest {
  url: URL;
  method?: 'GET' | 'POST';
  /** With names in lower case. */
  headers?: Record<string, string>;
  body?: string;
  /** Statuses to hand back as they are. Any other outside 2xx is tried again, or is an error. */
  tolerate?: readonly number[];
  /** In place of the source's own setting. */
  retries?: number;
  signal?: AbortSignal;
}

export interface HttpResponse {
  /** Where it came from in the end, with no credentials. */
  url: URL;
  status: number;
  headers: Record<string, string | string[] | undefined>;
  /** Whole, and decompressed. */
  body: Buffer;
}

export function header({ headers }: HttpResponse, name: string): string | undefined {
  const value = headers[name];
  return Array.isArray(value) ? value.join(', ') : value;
}

export function isSuccess({ status }: HttpResponse): boolean {
  return status >= 200 && status < 300;
}
