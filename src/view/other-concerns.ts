import { counted } from '../model/names.ts';
import type { RunRecord } from '../model/run-record.ts';
import { commandSubject } from '../run/records/results.ts';
import type { Standing } from '../run/records/standing.ts';
import type { Catalog } from './catalog.ts';
import { besideChecks, type Concern, checkConcerns, failureOf } from './concerns.ts';
import { withoutSecrets } from './hidden.ts';

/** The models, the published tables that some runs name, and the latest commands. `runs` come newest first. */
function otherSubjects({ workspace, lineage }: Catalog, runs: RunRecord[]): Set<string> {
  const ended = runs.filter(({ outcome }) => outcome !== 'running');
  // A command typed since must not hide how the night went.
  const latest = [ended[0], ended.find(({ command }) => command === 'run')].flatMap((run) => run ?? []);
  const published = workspace.publications.flatMap(({ name }) =>
    ended.flatMap(({ resources }) =>
      resources.flatMap(({ resource }) => (resource.endsWith(` to ${name}`) ? resource : [])),
    ),
  );
  return new Set([...lineage.models.map(({ id }) => id), ...published, ...latest.map(commandSubject)]);
}

/** What no resource's status tells. */
export function otherConcerns(catalog: Catalog, standing: Standing, runs: RunRecord[]): Concern[] {
  const { sources, lineage } = catalog;
  const broken = new Map([
    ...sources.filter(({ resources }) => resources.length === 0).map(({ name, problems }) => [name, problems] as const),
    ...lineage.models.map(({ id, problems }) => [id, problems] as const),
  ]);
  const recorded = [...otherSubjects(catalog, runs)]
    .filter((subject) => !broken.get(subject)?.length)
    .flatMap((subject): Concern[] => {
      const result = standing.get('results', subject);
      if (!result && lineage.models.some(({ id }) => id === subject))
        return [{ tone: 'warn', subject, message: 'has never been built', help: 'run `das transform`' }];
      const { problems = [], failedChecks, openRejects } = result ?? {};
      const message = `${counted(openRejects ?? 0, 'rejected row')} left out`;
      const rejects: Concern[] = openRejects
        ? [{ tone: 'warn', subject, message, help: "the run's own output has the details" }]
        : [];
      return [
        ...besideChecks(problems, failedChecks).map((problem) => failureOf(subject, problem)),
        ...checkConcerns(subject, failedChecks),
        ...rejects,
      ];
    });
  return [
    ...[...broken].flatMap(([name, problems]) => problems.map((one) => failureOf(name, withoutSecrets(one)))),
    ...recorded,
  ];
}
