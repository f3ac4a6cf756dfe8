import { existsSync, statSync } from 'node:fs';
import { foldHeader } from '../../model/fields.ts';
import type { Slice } from '../../model/load.ts';
import { columnsRead } from '../../model/nested.ts';
import { failure } from '../../model/problem.ts';
import type { Extraction, Fates, ReadRequest, SourceContext } from '../../model/source.ts';
import { changedMeanwhile, digestFile, digestFiles } from './digests.ts';
import { type Folder, guarded } from './folder.ts';
import type { FileReading } from './format.ts';
import { formatOf } from './formats.ts';
import { locate } from './locate.ts';
import { pinsFor } from './pins.ts';

export async function planFiles(
  { settings, signal }: SourceContext,
  folder: Folder,
  request: ReadRequest,
): Promise<Extraction> {
  const { contract } = request;
  folder.require();
  const { names, covers } = locate(folder, contract);
  if (!covers && names.length !== 1) {
    const wanted = contract.specRef.path ?? contract.physicalName;
    const found = names.length ? `several files could be ${wanted}` : `there is no file ${wanted}`;
    throw failure('sourceFailed', `${found} in ${folder.place}`, {
      place: contract.file,
      help: 'check path in das.spec_ref',
    });
  }
  const stamps = new Map(names.map((name) => [name, folder.signature(name).stamp]));
  const notices: string[] = [];
  const slices: Slice[] = [];
  for (const { name, digest, isEmpty } of await digestFiles(folder, names, request.digests, signal)) {
    // An export with no rows, or one that has only begun. It is no delivery, so it replaces none.
    if (covers && isEmpty) notices.push(`${name} is empty, and is passed over`);
    else slices.push({ name, digest });
  }

  const read: Extraction['read'] = async ({ name, digest }, emit) => {
    const path = folder.pathOf(name);
    // This may be another download than the one that gave the digest.
    if (folder.isRemote && !(existsSync(path) && (await digestFile(path, signal)) === digest))
      throw changedMeanwhile(name);
    const pins = pinsFor(name, settings, contract.specRef);
    const file = {
      path,
      name,
      size: statSync(path).size,
      pins,
      signal,
      columns: columnsRead(contract),
      ...injecting(name, request),
    };
    const requireUnchanged = () => {
      if (folder.signature(name).stamp !== stamps.get(name)) throw changedMeanwhile(name);
    };
    const { notices: own = [], ...facts } = await (await formatOf(name)).read(file, emit).finally(requireUnchanged);
    notices.push(...own.map((notice) => `${name}: ${notice}`));
    const context = Object.keys(pins.inject ?? {});
    return context.length ? { ...facts, fields: [...facts.fields, ...context], context } : facts;
  };
  return {
    scope: 'files',
    slices,
    covers,
    notices,
    read: (slice, emit) => guarded(() => folder.withFiles([slice.name], () => read(slice, emit))),
  };
}

/** Injected fields stand beside the file's own, and may not take the name of one. */
function injecting(name: string, { contract, fates }: ReadRequest): Pick<FileReading, 'fates' | 'contextOf'> {
  const inject = Object.entries(contract.specRef.inject ?? {});
  const added = inject.map(([field]) => field);
  if (added.length === 0) return { fates, contextOf: () => undefined };
  const ownFates: Fates = (fields, typedByPeople, inRecord = fields) => {
    const twice = fields.find((field) => added.some((other) => foldHeader(other) === foldHeader(field)));
    if (twice !== undefined) {
      throw failure('badContract', `${name} has a field ${twice} of its own, which inject would hide`, {
        place: contract.file,
        help: 'give the injected field another name in das.spec_ref',
      });
    }
    const all = fates([...fields, ...added], typedByPeople, inRecord);
    if (all.slice(fields.length).some((fate) => typeof fate === 'function')) {
      throw failure('badContract', `${contract.id}: an injected field cannot be masked`, {
        place: contract.file,
        help: 'the names of files are in the landing zone and in _slice as they are',
      });
    }
    return all.slice(0, fields.length);
  };
  return {
    fates: Object.assign(ownFates, { hidesSome: fates.hidesSome }),
    contextOf: (sheet = '') =>
      Object.fromEntries(inject.map(([field, what]) => [field, what === 'sheet' ? sheet : name])),
  };
}
