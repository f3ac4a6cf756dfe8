export type ProgressEvent =
  | { type: 'land'; resource: string; rows: number; progress?: number }
  | { type: 'promote'; resource: string; load: number; rows: number }
  | { type: 'transform'; resource: string; rows: number }
  | { type: 'describe' | 'compare' | 'erase' | 'purge' | 'publish'; resource: string }
  | { type: 'wait'; message: string }
  /** The scheduler has nothing to do before this time. */
  | { type: 'idle'; until: string };

export interface Observer {
  signal?: AbortSignal;
  onProgress?(event: ProgressEvent): void;
}
