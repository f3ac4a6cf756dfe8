import { failure } from '../../../model/problem.ts';

/** A string, a quoted name, a line comment, the start of a block comment, or a word. */
const TOKEN = /'[^']*'|"[^"]*"|\[(?:[^\]]|\]\])*\]|--[^\r\n]*|\/\*|;|[\p{L}_@#][\p{L}\p{N}_@#$]*/gu;
/** Reserved words, so no column has such a name without quotes. */
const ACTS =
  /^(;|INSERT|UPDATE|DELETE|MERGE|INTO|TRUNCATE|CREATE|ALTER|DROP|TRIGGER|GRANT|REVOKE|DENY|EXEC|EXECUTE|DECLARE|SET|SETUSER|USE|BEGIN|COMMIT|ROLLBACK|BACKUP|RESTORE|DBCC|KILL|SHUTDOWN|RECONFIGURE|CHECKPOINT|WRITETEXT|UPDATETEXT|WAITFOR)$/i;
const DIRTY_HINT = /^(NOLOCK|READUNCOMMITTED|READPAST)$/i;

function* wordsIn(sql: string): Generator<string> {
  const tokens = new RegExp(TOKEN);
  for (let token = tokens.exec(sql); token; token = tokens.exec(sql)) {
    if (token[0] === '/*') tokens.lastIndex = endOfComment(sql, tokens.lastIndex);
    else yield token[0];
  }
}

/** Block comments nest. */
function endOfComment(sql: string, start: number): number {
  let depth = 1;
  for (const mark of sql.slice(start).matchAll(/\/\*|\*\//g)) {
    depth += mark[0] === '/*' ? 1 : -1;
    if (depth === 0) return start + mark.index + 2;
  }
  return sql.length;
}

/** SQL Server has no read-only transaction, and takes several statements with nothing between them. */
export function onlyReading(sql: string): string {
  for (const word of wordsIn(sql)) {
    if (ACTS.test(word)) {
      throw failure('badContract', `das only reads, and the query or das.filter has ${word.toUpperCase()}`, {
        help: 'write one SELECT or one condition; a column with such a name goes in [brackets]',
      });
    }
    if (DIRTY_HINT.test(word)) {
      throw failure('badContract', `with ${word.toUpperCase()}, rows can be missed and then taken for deleted`, {
        help: 'take the hint out; with ALLOW_SNAPSHOT_ISOLATION on, das blocks no writer',
      });
    }
  }
  return sql;
}
