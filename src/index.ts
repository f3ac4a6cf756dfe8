export type { CheckResult } from './model/check.ts';
export type { Counts } from './model/load.ts';
export { DasError, exitCodeOf, type Problem } from './model/problem.ts';
export type { Observer, ProgressEvent } from './model/progress.ts';
export type { PublishedTable } from './model/publication.ts';
export type { RecordedProblem, RecordedResource, RunOutcome, RunRecord, Trigger } from './model/run-record.ts';
export type { QueryResult } from './model/warehouse.ts';
export { type Connector, connectors } from './registry.ts';
export type { AlertTest } from './run/alerts/test-alerts.ts';
export { type BootstrapOptions, type BootstrappedResource, bootstrap } from './run/bootstrap.ts';
export { type CheckOptions, check } from './run/check.ts';
export type { ContractChange, ContractDiff } from './run/diff/change.ts';
export type { DiffReport } from './run/diff/diff.ts';
export type { Draft, DraftOptions } from './run/draft-model.ts';
export type { Erased, EraseOptions, EraseReport } from './run/erase.ts';
export { type ForgetOptions, forget } from './run/forget.ts';
export {
  type GenerateOptions,
  type GenerateReport,
  type GeneratorName,
  generate,
  generateFiles,
} from './run/generate.ts';
export { type HistoryOptions, history } from './run/history.ts';
export { query, type Reject, type RejectsOptions, rejects } from './run/inspect.ts';
export type { LintedFile, LintReport } from './run/lint.ts';
export { draftModel, listModels, transform } from './run/models.ts';
export { ingest, land, promote, rebuild } from './run/pipeline.ts';
export { type PlanOptions, type PlanReport, plan, type ResourcePlan } from './run/plan.ts';
export type { PruneOptions, PruneReport } from './run/prune.ts';
export { type PublishOptions, publish } from './run/publish.ts';
export type { ResourceReport, RunReport } from './run/report.ts';
export { diffAgainst, diffFiles, lint } from './run/review.ts';
export type { RunOptions } from './run/run.ts';
export type { ScheduleOptions } from './run/schedule/scheduler.ts';
export type { Appointment } from './run/schedule/timetable.ts';
export { listSources, type SourceTest, testSources } from './run/sources.ts';
export { type ResourceStatus, status } from './run/status.ts';
export type { TransformOptions } from './run/transform.ts';
export { run, schedule, testAlerts, timetable } from './run/unattended.ts';
export { erase, prune } from './run/upkeep.ts';
export { validate } from './run/validate.ts';
export { type VerifyOptions, type VerifyReport, verify } from './run/verify.ts';
export type { Model } from './transform/model.ts';
export { type PagesOptions, serveView, type ViewOptions, type ViewServer, writeView } from './view/view.ts';
export { type AddedSource, addSource, type NewSource } from './workspace/add-source.ts';
export { type EditorSchemas, writeEditorSchemas } from './workspace/editor-schemas.ts';
export { initWorkspace } from './workspace/init.ts';
export { openWorkspace, type Workspace } from './workspace/settings.ts';
