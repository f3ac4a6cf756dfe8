import { DasError, failure, interruption, messageOf, stopIfAborted } from '../../model/problem.ts';
import type { SourceContext } from '../../model/source.ts';
import type { Engine, Session } from './engine.ts';

const DEFAULT_CONNECTIONS = 4;
/** A server that has been away for this long is down, and the other resources do not each wait for it again. */
const PATIENCE_MS = 45_000;
const NEXT_STEP = {
  connecting: "check the source's endpoint, and that the server is up",
  reading: 'run the same command again; the slices that landed are kept',
};
const WHEN_FULL = "close the user's other connections, or raise the server's limit; then run the same command again";

/** A source's connections, never more than `max_connections`. The drivers' errors become das's own here. */
export class Pool {
  readonly engine: Engine;
  /** It shrinks to what the server allows. */
  size: number;
  readonly #context: SourceContext;
  readonly #open = new Set<Session>();
  readonly #idle: Session[] = [];
  readonly #waiting: (() => void)[] = [];
  #taken = 0;
  #awaySince: number | undefined;

  constructor(engine: Engine, context: SourceContext) {
    this.engine = engine;
    this.size = context.settings.max_connections ?? engine.connections ?? DEFAULT_CONNECTIONS;
    this.#context = context;
    context.signal?.addEventListener('abort', this.close);
  }

  get hasSpare(): boolean {
    return this.#taken < this.size;
  }

  /** Whoever holds a connection must not wait for another, so asks `ifSpare`. */
  async take({ ifSpare = false } = {}): Promise<Session> {
    if (this.hasSpare) this.#taken++;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      stopIfAborted(this.#context.signal);
      return this.#idle.pop() ?? (await this.#connect());
    } catch (error) {
      if (this.#taken > 1 && this.engine.isFull(error)) {
        this.size = --this.#taken;
        if (!ifSpare) return this.take();
      } else {
        this.#free();
      }
      throw this.#failure(error, 'connecting');
    }
  }

  give(session: Session): void {
    this.#idle.push(session);
    this.#free();
  }

  /** Works on a session that was taken. If the work fails the session is closed, and must not be given back. */
  async on<Result>(session: Session, work: (session: Session) => Promise<Result>): Promise<Result> {
    try {
      stopIfAborted(this.#context.signal);
      return await work(session);
    } catch (error) {
      await this.#end(session);
      this.#free();
      throw this.#failure(error, 'reading');
    }
  }

  async using<Result>(work: (session: Session) => Promise<Result>): Promise<Result> {
    const session = await this.take();
    const result = await this.on(session, work);
    this.give(session);
    return result;
  }

  isTransient(error: unknown): error is DasError {
    const isDown = performance.now() - (this.#awaySince ?? Infinity) > PATIENCE_MS;
    return error instanceof DasError && error.cause !== undefined && !isDown && this.engine.isTransient(error.cause);
  }

  readonly close = async (): Promise<void> => {
    this.#context.signal?.removeEventListener('abort', this.close);
    await Promise.all([...this.#open].map((session) => this.#end(session)));
  };

  async #connect(): Promise<Session> {
    const started = performance.now();
    try {
      const session = await this.engine.connect();
      this.#open.add(session);
      this.#awaySince = undefined;
      return session;
    } catch (error) {
      if (this.#open.size === 0) this.#awaySince ??= started;
      throw error;
    }
  }

  async #end(session: Session): Promise<void> {
    this.#open.delete(session);
    // A connection that cannot say goodbye is closed all the same.
    await session.close().catch(() => undefined);
  }

  #free(): void {
    const next = this.#waiting.shift();
    if (next) next();
    else this.#taken--;
  }

  #failure(error: unknown, during: keyof typeof NEXT_STEP): DasError {
    if (this.#context.signal?.aborted) return interruption();
    if (error instanceof DasError) return error;
    // What cut this connection will have cut the idle ones too.
    if (during === 'reading' && this.engine.isTransient(error))
      for (const session of this.#idle.splice(0)) void this.#end(session);
    const action = `${during === 'reading' ? 'reading from' : 'connecting to'} ${this.engine.origin}`;
    const help = this.engine.isFull(error) ? WHEN_FULL : (this.engine.help(error, during) ?? NEXT_STEP[during]);
    return failure('sourceFailed', `${action} failed: ${this.#context.redact(messageOf(error))}`, { help }, error);
  }
}
