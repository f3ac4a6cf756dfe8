import { DasError, failure } from '../../model/problem.ts';
import type { Relation, Session } from './engine.ts';
import type { Pool } from './pool.ts';

/** A failure after which the resource is planned anew. That resumes its load, with the slices that still hold. */
export class Restart extends DasError {}

/**
 * The connections that read one relation. It keeps one, and borrows others only while they are spare, so that
 * resources never wait for each other in a circle.
 */
export class Readers {
  /** Whether a connection's statements all see one moment. */
  steady = false;
  /** Whether a scan can miss a row that is updated meanwhile. */
  mayMiss = false;
  /** Whether other connections can see that moment too. */
  shared = false;
  /** Set where a row can move between slices, which then must all come from one moment. */
  needsOneMoment = false;
  readonly #pool: Pool;
  readonly #relation: Relation;
  /** Each with the name of its snapshot, once that has been asked for. */
  readonly #members = new Map<Session, string | undefined>();
  readonly #idle: Session[] = [];
  readonly #waiting: (() => void)[] = [];
  #arriving = 0;
  #mayGrow = false;

  constructor(pool: Pool, relation: Relation) {
    this.#pool = pool;
    this.#relation = relation;
  }

  /** Lets more connections in, where that is safe, and gives how many may read at once. */
  async widen(): Promise<number> {
    if (this.#pool.size > 1) this.shared = await this.use((session) => this.#share(session));
    this.#mayGrow = this.shared || !this.needsOneMoment;
    return this.#mayGrow ? this.#pool.size : 1;
  }

  async use<Result>(work: (session: Session) => Promise<Result>): Promise<Result> {
    const session = await this.#next();
    try {
      const result = await this.#pool.on(session, work);
      this.#idle.push(session);
      return result;
    } catch (error) {
      this.#members.delete(session);
      if (this.#pool.isTransient(error)) await this.#dropDead();
      throw error;
    } finally {
      this.#wake();
    }
  }

  async close(): Promise<void> {
    for (const session of this.#idle.splice(0)) {
      // The rows are read, so a connection that fails now has cost nothing.
      await this.#pool
        .on(session, () => session.end())
        .then(
          () => this.#pool.give(session),
          () => undefined,
        );
    }
  }

  /** What cut one connection may have cut the idle ones, and a slice must not spend its tries on them. */
  async #dropDead(): Promise<void> {
    const probe = (session: Session) =>
      this.#pool
        .on(session, () => session.texts(this.#pool.engine.dialect.utcNow))
        .then(
          () => this.#idle.push(session),
          () => this.#members.delete(session),
        );
    await Promise.all(this.#idle.splice(0).map(probe));
  }

  async #next(): Promise<Session> {
    for (;;) {
      const idle = this.#idle.pop();
      if (idle) return idle;
      if (this.#members.size + this.#arriving === 0) return this.#first();
      if (this.#mayGrow && this.#members.size > 0 && this.#pool.hasSpare) {
        // A server may refuse one more connection, and those that there are can do the work.
        const another = await this.#admit([...this.#members.values()][0]).catch(() => undefined);
        if (another) return another;
        this.#mayGrow = false;
      } else {
        await new Promise<void>((resolve) => this.#waiting.push(resolve));
      }
    }
  }

  async #first(): Promise<Session> {
    if (this.needsOneMoment) {
      const help = 'run the same command again; the slices that landed, and still hold, are kept';
      throw new Restart(failure('sourceFailed', 'the connection to the source keeps being lost', { help }).problems);
    }
    const session = await this.#admit();
    this.#mayGrow ||= this.shared;
    return session;
  }

  async #admit(snapshot?: string): Promise<Session> {
    this.#arriving++;
    try {
      const session = await this.#pool.take({ ifSpare: this.#members.size > 0 });
      await this.#pool.on(session, async () => {
        if (snapshot === undefined)
          ({ steady: this.steady, mayMiss: this.mayMiss = false } = await session.begin(this.#relation));
        else await session.join?.(this.#relation, snapshot);
        // Each names the snapshot for itself, as a name lasts only as long as the connection that gave it.
        if (this.shared) await this.#share(session);
        else this.#members.set(session, undefined);
      });
      return session;
    } finally {
      this.#arriving--;
      this.#wake();
    }
  }

  async #share(session: Session): Promise<boolean> {
    const snapshot = this.steady ? await session.share?.() : undefined;
    this.#members.set(session, snapshot);
    return snapshot !== undefined;
  }

  #wake(): void {
    for (const resolve of this.#waiting.splice(0)) resolve();
  }
}
