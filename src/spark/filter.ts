import { condition } from '../model/sql.ts';
import { treeOf } from './parse.ts';
import { refuse } from './sql/term.ts';
import { nodesOf } from './sql/tree.ts';

/** Most translations hold only for the arguments that promote gives them. These hold for any. */
const FUNCTIONS = [
  ...['~~', '!~~', 'starts_with', 'ends_with', 'prefix', 'suffix', 'contains'],
  ...['lower', 'upper', 'trim', 'length', 'year', 'month'],
];

/** Refuses a user's `das.filter` that goes beyond comparisons of columns and constants. */
export async function checkFilter(filter: string): Promise<void> {
  for (const node of nodesOf(await treeOf(`SELECT ${condition(filter)}`), (one) => one.class)) {
    if (node.function_name && !FUNCTIONS.includes(node.function_name)) refuse(`${node.function_name} in das.filter`);
    if (node.class === 'SUBQUERY' || node.type === 'OPERATOR_TRY') refuse('a subquery or a TRY in das.filter');
    // `x IS TRUE` is parsed as a cast.
    const isTest = node.type_expr?.type_name === 'BOOLEAN' && !node.try_cast;
    if (node.class === 'CAST' && node.child?.literal?.kind !== 'STRING' && !isTest)
      refuse('a cast of a column or a number in das.filter');
  }
}
