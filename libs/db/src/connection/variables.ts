export type Variables = Record<string, string | undefined>;

/** A row of SHOW VARIABLES or SHOW STATUS. */
export interface VariableRow {
  Variable_name: string;
  Value: string;
}

export function variablesOf(rows: VariableRow[]): Variables {
  return Object.fromEntries(rows.map((row) => [row.Variable_name, row.Value]));
}
