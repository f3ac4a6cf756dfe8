import { type GeneratedFile, type Generator, NOTICE } from '../generator.ts';
import { bySource, type ForeignKey, foreignKeysOf, groupBy, type Relation, relationsOf } from '../relations.ts';
import { type Dialect, nameIn } from '../sql/dialect.ts';
import { dialectNamed } from '../sql/dialects.ts';
import { Remarked, yamlText } from '../yaml-text.ts';
import { inert, modelColumn, modelName, sourceColumn, sourceName, stagingSql, unquoted, viewName } from './staging.ts';
import { subjectsOf } from './test-queries.ts';
import { freshnessCheck, type Tests, testsOf } from './tests.ts';

const PROJECT = {
  name: 'das_staging',
  profile: 'das',
  'require-dbt-version': '>=1.10.8',
  models: { das_staging: { '+materialized': 'view' } },
};

const yamlFile = (path: string, value: object) => ({ path, text: `# ${NOTICE}\n${yamlText(value)}` });
const sqlFile = (path: string, sql: string) => ({ path, text: `{# ${NOTICE} #}\n${sql}` });

/** dbt's documentation site shows a description as Markdown, HTML included. */
const described = (text: string | undefined) => text && inert(text.replaceAll('<', '&lt;').replaceAll('](', ']\\('));

function freshness(dialect: Dialect, relation: Relation): object | undefined {
  const check = freshnessCheck(relation);
  const [subject] = check ? subjectsOf(check.measure) : [];
  if (!check || !subject || relation.contract.retired) return undefined;
  const column = sourceColumn(dialect, subject.steps[0]);
  const limit = { count: Math.ceil(Number(check.expectations[0]?.bounds[0]) / 60), period: 'minute' };
  return {
    loaded_at_field:
      subject.column.type.kind === 'date' ? `CAST(${column} AS ${dialect.type({ kind: 'timestamp' })})` : column,
    freshness: { [check.severity === 'error' ? 'error_after' : 'warn_after']: limit },
  };
}

function sourceTables(dialect: Dialect, relation: Relation): object[] {
  const { stem, description } = relation;
  return [
    {
      name: stem,
      identifier: viewName(dialect, relation, '__current'),
      description: described(description),
      config: freshness(dialect, relation),
    },
    { name: `${stem}__history`, identifier: viewName(dialect, relation, '__history') },
  ];
}

function model(dialect: Dialect, relation: Relation, { generic, untested }: Tests): Remarked {
  const columns = relation.columns.map(({ name, description }) => {
    const tests = generic.get(name);
    return {
      name: unquoted(modelColumn(dialect, name)),
      description: described(description),
      quote: true,
      data_tests: tests && [...tests.values()],
    };
  });
  return new Remarked(
    untested.map((name) => `Only das runs the check ${name}`),
    { name: modelName(relation), description: described(relation.description), columns },
  );
}

function sourceFiles(
  dialect: Dialect,
  relations: Relation[],
  foreignKeys: Map<Relation, ForeignKey[]>,
): GeneratedFile[] {
  const [first] = relations;
  if (!first) return [];
  const name = sourceName(first);
  const tested = relations.map((relation) => ({
    relation,
    tests: testsOf(dialect, relation, foreignKeys.get(relation) ?? [], relations),
  }));
  const source = {
    name,
    schema: unquoted(dialect.quote(nameIn(dialect, first.schema))),
    quoting: { schema: true, identifier: true },
    tables: relations.flatMap((relation) => sourceTables(dialect, relation)),
  };
  const models = tested.map(({ relation, tests }) => model(dialect, relation, tests));
  return [
    yamlFile(`models/${name}/_sources.yml`, { version: 2, sources: [source] }),
    yamlFile(`models/${name}/_models.yml`, { version: 2, models }),
    ...tested.flatMap(({ relation, tests }) => [
      sqlFile(`models/${name}/${modelName(relation)}.sql`, stagingSql(dialect, relation)),
      ...tests.singular.map(({ stem, sql }) => sqlFile(`tests/${name}/${modelName(relation)}__${stem}.sql`, sql)),
    ]),
  ];
}

/** A project that runs by itself, and that another can install as a local package. */
export const generate: Generator = (tables, options) => {
  const dialect = dialectNamed(options.dialect);
  const relations = relationsOf(tables);
  const foreignKeys = groupBy(foreignKeysOf(relations), ({ from }) => from);
  return [
    yamlFile('dbt_project.yml', PROJECT),
    ...bySource(relations).flatMap(([, own]) => sourceFiles(dialect, own, foreignKeys)),
  ];
};
