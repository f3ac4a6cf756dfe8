import { CODES, type Problem } from './problem.ts';
import type { RecordedProblem } from './run-record.ts';

/** These speak of the workspace's files, of numbers of rows and of locks. Only their details may quote data. */
const FREE_OF_DATA = /^DAS(130|202|30[156]|40[12356]|50[25]|520|73[01]|801|901)$/;
/** These too, until a stage has begun: then a filter, say, may fail on a row. */
const OF_SETTINGS = /^DAS30[34]$/;
/** A driver's, a server's or DuckDB's own words may quote any value, so none of them is kept. */
const IN_SHORT: Record<string, string> = {
  [CODES.bug]: 'das met a bug of its own',
  [CODES.usage]: 'the command was given a wrong argument',
  // The parser may quote what it stumbled over, and that may be a password.
  [CODES.badSyntax]: 'a file of the workspace cannot be parsed',
  [CODES.badContract]: 'the contract cannot be used as it is written',
  [CODES.historyAtRisk]: 'history would be lost, so a person must decide',
  [CODES.sourceFailed]: 'the source cannot be reached or read',
  [CODES.targetFailed]: 'the warehouse cannot be used',
  [CODES.damagedLanding]: 'a file of the landing zone is damaged',
  [CODES.violations]: 'rows break the contract',
  [CODES.missingField]: 'the source lacks a field that the contract names',
  [CODES.unreadable]: 'a file cannot be read',
  [CODES.foreignTarget]: "the target's table or file is not das's, or cannot take the new columns",
  [CODES.publishFailed]: 'it cannot be published',
  [CODES.refusedRows]: 'the target cannot take some rows',
  [CODES.badModel]: "the model's file has a fault",
  [CODES.modelFailed]: 'the model fails on its rows',
  [CODES.mismatch]: 'the source and the warehouse differ',
};
const BY_EXIT_CODE: Record<string, string> = {
  3: 'a setting is wrong',
  4: 'das refused, and a person must decide',
  5: 'a source, store or target failed',
  6: 'data breaks the contract',
  7: 'a check failed',
};
/** A problem's own help may quote data too. */
const BY_STATUS = '`das status` shows the details, and how to correct the source or the contract';
const BY_REHEARSAL = '`das ingest <resource> --dry-run` shows the details';
const NEXT_STEP: Record<string, string> = {
  [CODES.bug]: 'run the same command with --debug, and report it',
  [CODES.usage]: 'correct the command: see its --help',
  [CODES.badSyntax]: 'correct the file; `das validate` shows the details',
  [CODES.badSetting]: `correct the setting; ${BY_REHEARSAL}`,
  [CODES.badContract]: `correct the contract; ${BY_REHEARSAL}`,
  [CODES.historyAtRisk]: '`das promote <resource> --dry-run` shows the ways on',
  [CODES.sourceFailed]: `the next run tries again; if it lasts, ${BY_REHEARSAL}`,
  [CODES.targetFailed]: 'what has landed is safe: repair the warehouse, and run `das promote`, which shows the details',
  [CODES.violations]: BY_STATUS,
  [CODES.missingField]: BY_STATUS,
  [CODES.unreadable]: `correct the file or its contract; ${BY_REHEARSAL}`,
};
const CAUSES: [RegExp, string][] = [
  [/ECONNREFUSED/, 'the connection was refused'],
  [/ENOTFOUND|EAI_AGAIN/, "the host's name is unknown"],
  [/ECONNRESET|connection (was )?(lost|terminated|closed)/i, 'the connection was lost'],
  [/ETIMEDOUT|timed? ?out/i, 'it timed out'],
  [/certificate/i, 'its certificate is not trusted'],
  [/authentication failed|access denied|login failed|unauthori[sz]ed|ORA-01017/i, 'the login was refused'],
  [/permission denied|forbidden|EACCES/i, 'permission was denied'],
  [/ENOSPC|no space left/i, 'the disk is full'],
  [/out of memory/i, 'memory ran out'],
  [/no file|does not exist|ENOENT/i, 'a file or a table is not there'],
];
const TALLY = /^[\d,]+ of [\d,]+ rows breaks? the contract/;
const LONGEST = 400;

/** What may be kept for ever and sent elsewhere. The whole problem is in its run's text output. */
export function discreet({ code, message, place, help }: Problem, resource = '', stage?: string): RecordedProblem {
  const own = message.startsWith(`${resource}: `) ? message.slice(resource.length + 2) : message;
  if (FREE_OF_DATA.test(code) || (!stage && OF_SETTINGS.test(code)))
    return { code, stage, message: own.slice(0, LONGEST), place, help: help?.slice(0, LONGEST) };
  const cause = code.startsWith('DAS5') && CAUSES.find(([pattern]) => pattern.test(own))?.[1];
  const ofPublish = stage === 'publish' && 'run `das publish` by hand to see the details';
  // A model has no loads, so `das status` has no details of it.
  const ofModel =
    stage === 'transform' &&
    resource &&
    /^DAS[367]/.test(code) &&
    `\`das transform ${resource} --dry-run\` shows the details`;
  const short = TALLY.exec(own)?.[0] ?? IN_SHORT[code] ?? BY_EXIT_CODE[code.charAt(3)] ?? 'it failed';
  return {
    code,
    stage,
    message: cause ? `${short}: ${cause}` : short,
    // Another place may be a slice, which is named by its keys.
    place: /\.(ya?ml|sql|js|env)(:\d+)?$/.test(place ?? '') ? place : undefined,
    help: ofModel || ofPublish || NEXT_STEP[code] || 'run the same command by hand to see the details',
  };
}
