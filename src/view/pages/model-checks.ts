import { hasChecks } from '../../run/models.ts';
import { Standing } from '../../run/records/standing.ts';
import { withLanding } from '../../run/stores.ts';
import type { Catalog } from '../catalog.ts';
import { ago, badge, section, table } from '../html/parts.ts';
import { subjectLink } from './subjects.ts';

/** Of a model's checks, only the names of those that failed are kept. */
export async function modelChecks(catalog: Catalog) {
  const models = catalog.lineage.models.filter(hasChecks);
  if (models.length === 0) return undefined;
  const standing = await withLanding(catalog.workspace, Standing.read);
  const rows = models
    .map(({ id }) => {
      const { failedChecks = [], problems = [], freshAt } = standing.get('results', id) ?? {};
      const word = failedChecks.length ? 'failed' : freshAt && problems.length === 0 ? 'ok' : 'unknown';
      return { id, word, freshAt, failed: failedChecks.map(({ name, severity }) => `${name} (${severity})`) };
    })
    .sort((a, b) => b.failed.length - a.failed.length)
    .map(({ id, word, freshAt, failed }) => [
      badge(word),
      subjectLink(catalog, id),
      failed.join(', '),
      freshAt && ago(freshAt),
    ]);
  return section('Models', table("Models' checks", ['Result', 'Model', 'Failed checks', 'Built'], rows));
}
