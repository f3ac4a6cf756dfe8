import { stopIfAborted } from '../../../model/problem.ts';

export const PAGE_ROWS = 1000;

export type Texts = (string | null)[];

/** A driver's connection. The driver reads no further while a page is being worked on. */
export interface Wire {
  pages(sql: string, rows: number): AsyncIterable<unknown[][]>;
}

/** Aborting `life` must cut the connection, and a connection that is lost must abort it. */
export type Dial<Own extends Wire> = (life: AbortController) => Promise<Own>;

/** A connection on which all waiting ends when it does. These drivers can leave a call unanswered then. */
export class Link<Own extends Wire = Wire> {
  readonly #wire: Own;
  readonly #life: AbortController;

  private constructor(wire: Own, life: AbortController) {
    this.#wire = wire;
    this.#life = life;
  }

  /** `settings` are statements that set the session up. */
  static async open<Own extends Wire>(
    dial: Dial<Own>,
    settings: string[],
    seconds: number,
    signal?: AbortSignal,
  ): Promise<Link<Own>> {
    stopIfAborted(signal);
    const life = new AbortController();
    const cut = () => life.abort(signal?.reason);
    const timer = setTimeout(() => life.abort(fault('ETIMEDOUT', `no answer within ${seconds} s`)), 1000 * seconds);
    signal?.addEventListener('abort', cut);
    try {
      const link = new Link(await whileAlive(life.signal, () => dial(life)), life);
      for (const statement of settings) await link.texts(statement);
      return link;
    } catch (error) {
      life.abort(error);
      throw error;
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', cut);
    }
  }

  wait<Result>(work: (wire: Own) => Promise<Result>): Promise<Result> {
    return whileAlive(this.#life.signal, () => work(this.#wire));
  }

  async *pages(sql: string, rows = PAGE_ROWS): AsyncGenerator<Texts[]> {
    const pages = this.#wire.pages(sql, rows)[Symbol.asyncIterator]();
    for (;;) {
      const { done, value } = await this.wait(() => pages.next());
      if (done) return;
      yield value.map((row) => row.map(textOf));
    }
  }

  async texts(sql: string): Promise<Texts[]> {
    const rows: Texts[] = [];
    for await (const page of this.pages(sql)) for (const row of page) rows.push(row);
    return rows;
  }

  close(): void {
    this.#life.abort(new Error('the connection was closed'));
  }
}

export function fault(code: string, message: string): Error {
  return Object.assign(new Error(message), { code });
}

function whileAlive<Result>(life: AbortSignal, work: () => Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    life.throwIfAborted();
    const end = () => reject(life.reason);
    life.addEventListener('abort', end);
    work()
      .then(resolve, reject)
      .finally(() => life.removeEventListener('abort', end));
  });
}

/** The server spells all else. Binary floats and bytes come as they are stored, and a number holds those exactly. */
function textOf(value: unknown): string | null {
  if (value === null || typeof value === 'string') return value;
  if (Buffer.isBuffer(value)) return `\\x${value.toString('hex')}`;
  if (typeof value === 'number' || typeof value === 'boolean') return Object.is(value, -0) ? '-0' : String(value);
  throw new Error('the driver gave a value that has no exact text');
}
