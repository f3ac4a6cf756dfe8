/** How people label the rows of a table that are not data. */

/** No company or product is called by one of these. */
const SURE_TOTALS = [
  ...['grand total', 'subtotal', 'sub total', 'sub-total', 'total général', 'total general', 'sous-total'],
  ...'gesamtsumme gesamtergebnis zwischensumme subtotaal eindtotaal subtotale delsumma 小计 小計'.split(' '),
];
export const TOTAL_WORDS = [
  ...SURE_TOTALS,
  ...'total totals totale totalt totaal sum summe summa suma gesamt insgesamt ergebnis razem celkem'.split(' '),
  ...'yhteensä итого всего 合计 合計 总计 總計 합계'.split(' '),
];

/** Also the names of things. Such a row is a total only if it adds up. */
export const WEAK_WORDS = ['all', 'trailer', 'trl', 'footer', 'eof'];
/** How an interface file marks its last record, which counts the others. A last 9 or Z may repeat. */
export const TRAILER_WORDS = [
  ...'t tr trl trlr trailer ftr footer eof end z 9'.split(' '),
  ...['count', 'record count', 'row count', 'records', 'rows'],
];

const alone = (words: string[]) => new RegExp(`^(${words.join('|')}) ?(\\(.*\\))? ?:?$`, 'iu');
export const TOTAL_WORD = new RegExp(`${TOTAL_WORDS.join('|')}|^\\s*(${WEAK_WORDS.join('|')})\\s*$`, 'i');
export const WEAK_TOTAL = alone(WEAK_WORDS);
export const TRAILER = new RegExp(`^(${TRAILER_WORDS.join('|')}|9+|z+):?$`, 'i');
export const SURE_TRAILER = /^(TRAILER|TRL|FOOTER|EOF)$/;
/** Right under a total, such a row goes with it. */
export const STATISTIC = alone(
  'average avg mean median min minimum max maximum count mittelwert durchschnitt'.split(' '),
);
export const SURE_TOTAL = alone(SURE_TOTALS);
export const TOTAL = alone(TOTAL_WORDS);
/** `North Total`, `Summe Nord`; but also `Total Recall`. */
export const NAMED_TOTAL = new RegExp(`^(${TOTAL_WORDS.join('|')})([ :]|$)| (${TOTAL_WORDS.join('|')}):?$`, 'iu');

export const UNIT =
  /^([[(].+[\])]|[^\d]{0,8}[\p{Sc}%‰°µ²³].{0,8}|[a-z]{1,4}\/[a-z]{1,3}[23]?|[kmc]?[gml][23]?|m?s|sec|min|h|hrs?|hours|days|years|t|lbs?|oz|ft|pcs|units|[kmg]?wh?|[hk]?pa|bar|ppm|deg[cf]?|eur|usd|gbp|chf|jpy)$/iu;
export const AMOUNT = /^\D{0,4}\d[\d.,'\s]*\D{0,4}$/;
/** What a sheet's formula gives in place of an amount. */
export const NO_RESULT = /^#[A-Z_/0]+[!?A]$/;
export const NOTE =
  /^((notes?|sources?|quelle|totals?|rows|records) ?:|(generated|exported|printed) (on|at|by)\b|\(?\d+ (rows?|records?)( affected| selected)?\W*$|(page|seite) \d+( ?(of|von|\/) ?\d+)?$|\W*end of (report|file|list)\W*$|[-=]{8,}$)/i;
/** Alone in a row, and set off from the table by an empty one, any such text is a note. */
export const SENTENCE = /\S+ \S+ \S/;
/** Text that is neither a spelled value nor a mark for a missing one. */
export const WORDS = /^(?!(null|none|nan)$)\P{N}*\p{L}{2}\P{N}*$/iu;
