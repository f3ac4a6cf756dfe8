// What a user's query may hold where DuckDB's read-only mode cannot guard it.

export const READING_NODES = ['SELECT_NODE', 'SET_OPERATION_NODE', 'RECURSIVE_CTE_NODE', 'CTE_NODE'];

/** They make rows of their arguments alone. Any other could read a file, run a string, or change a setting. */
export const TABLE_FUNCTIONS = ['range', 'generate_series', 'unnest', 'json_each', 'json_tree', 'repeat'];
