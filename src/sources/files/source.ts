import { statSync } from 'node:fs';
import { join, posix, relative, sep } from 'node:path';
import type { Contract } from '../../model/contract.ts';
import { DasError, failure, messageOf, problem, systemCode } from '../../model/problem.ts';
import type {
  Extraction,
  ReadRequest,
  Source,
  SourceAdapter,
  SourceContext,
  SourceSettings,
} from '../../model/source.ts';
import type { FileDialect } from '../../model/spec-ref.ts';
import { skippedNotice } from './csv/asides.ts';
import {
  CSV_EXTENSION,
  digestFile,
  type Folder,
  findFiles,
  isGlob,
  locateFolder,
  matcher,
  OTHER_FORMATS,
  requireFolder,
  signature,
} from './folder.ts';

const withoutExtension = (name: string) => name.replace(CSV_EXTENSION, '');

const dialectOf = ({ encoding, delimiter, quote, header_row }: SourceSettings): FileDialect => ({
  encoding,
  delimiter,
  quote,
  header_row,
});

export const adapter: SourceAdapter = {
  open,
  check: ({ id, file, specRef }) => [
    ...(specRef.table || specRef.schema
      ? [problem('badContract', `${id}: a file is named by path, not by schema or table`, { place: file })]
      : []),
    ...(OTHER_FORMATS.test(specRef.path ?? '')
      ? [problem('unsupported', `${id}: only CSV and TSV files can be read`, { place: file })]
      : []),
  ],
};

function open(context: SourceContext): Source {
  const { root, settings, signal } = context;
  if (/^[a-z][\w+.-]*:\/\//i.test(settings.endpoint))
    throw failure('unsupported', `${context.name}: only local files can be read`);
  const folder = locateFolder(root, settings.endpoint);

  const discover: Source['discover'] = async () => {
    requireFolder(folder.path);
    const { describeCsv } = await import('./csv/describe-csv.ts');
    const names = csvFiles(folder);
    const [other] = names.length ? [] : folder.files();
    if (other) throw failure('unsupported', `${context.name}: only CSV and TSV files can be read, not ${other}`);
    return names.map((name) => {
      const path = join(folder.path, name);
      const file = () => ({ path, name, size: signature(path).size, pins: dialectOf(settings) });
      return {
        name: withoutExtension(name),
        file: name,
        isReadBy: (contract) => locate(folder, contract).names.includes(name),
        describe: () => guarded(() => describeCsv(file(), withoutExtension(posix.basename(name)), signal)),
      };
    });
  };

  return {
    origin: relative(root, folder.path).split(sep).join('/') || '.',
    asks: ({ specRef: { path, ...dialect } }) => ({ dialect: { ...dialectOf(settings), ...dialect } }),
    discover: () => guarded(discover),
    plan: (request) => guarded(() => plan(context, folder, request)),
    close: async () => undefined,
  };
}

function csvFiles(folder: Folder): string[] {
  return folder.files().filter((name) => !OTHER_FORMATS.test(name));
}

/** A contract's files. A name that exists is taken as it is, even if it could be read as a glob. */
function locate(
  folder: Folder,
  { specRef, physicalName }: Contract,
): { names: string[]; covers?: (name: string) => boolean } {
  const path = specRef.path && posix.normalize(specRef.path.replaceAll('\\', '/'));
  if (path && statSync(join(folder.path, path), { throwIfNoEntry: false })?.isFile()) return { names: [path] };
  // Bootstrap names a resource after its file, so a missing `a[1].csv` is not taken for a glob that `a1.csv` matches.
  if (path && isGlob(path) && withoutExtension(path) !== physicalName)
    return { names: findFiles(folder.path, path), covers: matcher(path) };
  const wanted = (path ?? physicalName).toLowerCase();
  return {
    names: csvFiles(folder).filter((name) =>
      [name, withoutExtension(name)].some((form) => form.toLowerCase() === wanted),
    ),
  };
}

async function plan(
  { settings, signal }: SourceContext,
  folder: Folder,
  { contract, fates }: ReadRequest,
): Promise<Extraction> {
  requireFolder(folder.path);
  const { names, covers } = locate(folder, contract);
  const wanted = contract.specRef.path ?? contract.physicalName;
  if (!covers && names.length !== 1) {
    const found = names.length ? `several files could be ${wanted}` : `there is no file ${wanted}`;
    throw failure('sourceFailed', `${found} in ${folder.path}`, {
      place: contract.file,
      help: 'check path in das.spec_ref',
    });
  }
  const signatures = new Map(names.map((name) => [name, signature(join(folder.path, name))]));
  const slices = [];
  for (const name of names) slices.push({ name, digest: await digestFile(join(folder.path, name), signal) });

  const notices: string[] = [];
  const read: Extraction['read'] = async ({ name }, emit) => {
    const { readCsv } = await import('./csv/read-csv.ts');
    const path = join(folder.path, name);
    const { size = 0, stamp } = signatures.get(name) ?? {};
    const pins = { ...dialectOf(settings), ...contract.specRef };
    const { fields, skipped } = await readCsv({ path, name, size, pins, columns: contract.columns, fates }, emit);
    notices.push(...skipped.map((aside) => `${name}: ${skippedNotice(aside)}`));
    if (signature(path).stamp !== stamp) {
      throw failure('sourceFailed', `${name} changed while it was being read`, {
        help: 'run the same command when it is fully written',
      });
    }
    const landed = fates(fields, true);
    return { fields: fields.filter((_, index) => landed[index] !== 'drop'), encoding: 'text', positions: 'line' };
  };
  return { scope: 'files', slices, covers, notices, read: (slice, emit) => guarded(() => read(slice, emit)) };
}

async function guarded<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof DasError || !/^E[A-Z]+$/.test(systemCode(error) ?? '')) throw error;
    throw failure('sourceFailed', `cannot read the source: ${messageOf(error)}`, {}, error);
  }
}
