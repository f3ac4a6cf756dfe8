import type { CheckResult } from '../model/check.ts';
import type { Counts } from '../model/load.ts';
import { CODES, exitCodeOf, type Problem, problemsOf } from '../model/problem.ts';
import type { PublishedTable } from '../model/publication.ts';

export interface ResourceReport {
  resource: string;
  outcome: 'promoted' | 'rebuilt' | 'landed' | 'unchanged' | 'built' | 'skipped' | 'failed' | 'interrupted';
  /** Only where `resource` names a model. Its rows are counted when it is built. */
  model?: { kind: 'view' | 'table' | 'js'; rows?: number };
  /** The loads that this run landed or promoted. */
  loads: number[];
  /** After `land` alone, only `landed` is known. */
  counts: Partial<Counts>;
  openRejects: number;
  /** The results of the contract's checks. */
  checks: CheckResult[];
  /** Fields that landed for the first time, and that no column reads. */
  drift: string[];
  seconds: number;
  notices: string[];
  problems: Problem[];
}

export interface RunReport {
  exitCode: number;
  dryRun: boolean;
  /** The id of the run's record, where one was kept. */
  run?: string;
  resources: ResourceReport[];
  /** The tables of das.yaml's `publish` list that had their turn. */
  published: PublishedTable[];
  /** About a source as a whole. */
  notices: string[];
  /** Every problem of the run, each once. */
  problems: Problem[];
  /** What went wrong beside the run, such as an alert. They do not change the exit code. */
  warnings: Problem[];
  /** What was thrown, for a stack trace. It is left out of JSON. */
  errors: unknown[];
}

/** The report of a command that only looks. A resource that failed before anything was found has no findings. */
export interface Findings<Found> extends Omit<RunReport, 'dryRun' | 'resources' | 'published' | 'warnings'> {
  resources: (Pick<ResourceReport, 'resource' | 'notices' | 'problems'> & Partial<Found>)[];
}

/** Keeps `errors` out of JSON. */
const withErrors = <Report>(report: Report, errors: unknown[]) =>
  Object.defineProperty(report, 'errors', { value: errors }) as Report & { errors: unknown[] };

export function findings<Found>(run: RunReport, found: Map<string, Found>): Findings<Found> {
  const resources = run.resources.map(({ resource, notices, problems }) => ({
    resource,
    ...(found.get(resource) as Partial<Found>),
    notices,
    problems,
  }));
  return withErrors({ exitCode: run.exitCode, resources, notices: run.notices, problems: run.problems }, run.errors);
}

const isInterrupt = ({ code }: Problem) => code === CODES.interrupted;

/** Gathers what happens to each resource, so that one failure never stops another resource. */
export class Reporter {
  readonly published: PublishedTable[] = [];
  readonly #resources = new Map<string, ResourceReport>();
  readonly #problems: Problem[] = [];
  readonly #errors: unknown[] = [];
  readonly #notices = new Set<string>();
  readonly #stages: string[] = [];
  readonly #stageOf = new WeakMap<Problem, string | undefined>();

  get resources(): string[] {
    return [...this.#resources.keys()];
  }

  /** Those that have been entered. */
  get stages(): string[] {
    return [...new Set(this.#stages)];
  }

  /** The problems that follow are this stage's. */
  enter(stage: string): void {
    this.#stages.push(stage);
  }

  stageOf(problem: Problem): string | undefined {
    return this.#stageOf.get(problem);
  }

  of(resource: string): ResourceReport {
    const report = this.#resources.get(resource) ?? {
      resource,
      outcome: 'unchanged',
      loads: [],
      counts: {},
      openRejects: 0,
      checks: [],
      drift: [],
      seconds: 0,
      notices: [],
      problems: [],
    };
    this.#resources.set(resource, report);
    return report;
  }

  note(...notices: string[]): void {
    for (const notice of notices) this.#notices.add(notice);
  }

  /** One cause may fail many resources, or none. */
  fail(resources: readonly string[], problems: Problem[]): void {
    this.#problems.push(...problems);
    for (const problem of problems) this.#stageOf.set(problem, this.#stages.at(-1));
    for (const resource of resources) this.of(resource).problems.push(...problems.filter((one) => !isInterrupt(one)));
  }

  caught(resources: readonly string[], error: unknown): void {
    this.#errors.push(error);
    this.fail(resources, problemsOf(error));
  }

  /** Times one stage of one resource. */
  async attempt(resource: string, stage: (report: ResourceReport) => Promise<void>): Promise<void> {
    const report = this.of(resource);
    const start = performance.now();
    try {
      await stage(report);
    } catch (error) {
      this.#errors.push(error);
      const named = (one: Problem) =>
        isInterrupt(one) || one.message.startsWith(resource) ? one : { ...one, message: `${resource}: ${one.message}` };
      this.fail([resource], problemsOf(error).map(named));
    }
    report.seconds = Math.round(report.seconds * 1000 + performance.now() - start) / 1000;
  }

  finish(dryRun: boolean): RunReport {
    // In the order of the resources, whichever failed first.
    const all = [...[...this.#resources.values()].flatMap(({ problems }) => problems), ...this.#problems];
    const problems = [...new Map(all.map((problem) => [JSON.stringify(problem), problem])).values()];
    const resources = [...this.#resources.values()].map((report): ResourceReport => {
      if (report.problems[0]?.code === CODES.skipped) return { ...report, outcome: 'skipped' };
      if (report.problems.length > 0) return { ...report, outcome: 'failed' };
      // A resource that the run did not get to is not known to be unchanged.
      const cutShort = problems.some(isInterrupt) && ['unchanged', 'landed'].includes(report.outcome);
      return cutShort ? { ...report, outcome: 'interrupted' } : report;
    });
    const notices = [...this.#notices].sort();
    return withErrors(
      { exitCode: exitCodeOf(problems), dryRun, resources, published: this.published, notices, problems, warnings: [] },
      this.#errors,
    );
  }
}
