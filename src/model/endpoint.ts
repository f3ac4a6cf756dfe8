import type { QueryParameters } from './http-settings.ts';

interface Paging {
  /** Where the paging parameters go. The default is the body of a POST, and the query of a GET. */
  in?: 'query' | 'body';
  size_param?: string;
  size?: number;
  /** Leads to the number of records on all pages together. */
  total_path?: string;
  has_more_path?: string;
  /** The user's word that the pages come from one snapshot or in key order, so that one read is enough. */
  stable?: boolean;
}

/** How a REST resource is paged. A dotted path such as `meta.next` leads into the body; `-1` is a list's last item. */
export type Pagination = Paging &
  (
    | { type: 'none' }
    | { type: 'link' }
    | { type: 'next_url'; next_path: string }
    | { type: 'token'; param: string; next_path: string }
    | { type: 'offset' | 'page'; param: string; first?: number }
  );

/** `das.endpoint` */
export interface Endpoint {
  /** Below the source's endpoint. A `{name}` in it is filled from `params`, or from the parent. */
  path: string;
  method?: 'GET' | 'POST';
  /** Where the records are, as in `$.value`. The default is the whole body. */
  response_path?: string;
  params?: QueryParameters;
  /** Sent as JSON with a POST. */
  body?: Record<string, unknown>;
  pagination?: Pagination;
  /** The parameter that takes the value of `das.cursor`. */
  cursor_param?: string;
  /** How that parameter wants a time, where that is not as the records spell it. */
  cursor_format?: 'date' | 'unix' | 'unix_ms';
  /** Added to `params` when only the keys are wanted, as in `fields: id`. */
  sweep_params?: QueryParameters;
  /** One request for each record of another resource. `params` gives the parent's field for each `{name}`. */
  parent?: { resource: string; params: Record<string, string>; on_404?: 'fail' | 'empty' };
}
