/** How a REST resource is paged. A dotted path such as `meta.next` leads into the response's body. */
export type Pagination =
  | { type: 'none' }
  | { type: 'link'; size_param?: string; size?: number }
  | { type: 'next_url'; next_path: string; size_param?: string; size?: number }
  | { type: 'token'; param: string; next_path: string; has_more_path?: string; size_param?: string; size?: number }
  | { type: 'offset'; param: string; size_param?: string; size?: number; total_path?: string }
  | { type: 'page'; param: string; first?: number; size_param?: string; size?: number; total_path?: string };

/** `das.endpoint` */
export interface Endpoint {
  /** Below the source's endpoint. A `{name}` in it is filled from `params`, or from the parent. */
  path: string;
  method?: 'GET' | 'POST';
  /** Where the records are, as in `$.value`. The default is the whole body. */
  response_path?: string;
  params?: Record<string, string | number | boolean>;
  /** Sent as JSON with a POST. */
  body?: Record<string, unknown>;
  pagination?: Pagination;
  /** The parameter that takes the value of `das.cursor`. */
  cursor_param?: string;
  /** One request for each record of another resource. `params` gives the parent's field for each `{name}` in the path. */
  parent?: { resource: string; params: Record<string, string> };
}
