import { CodedError } from '#core';

/** SQL with its parameters. It is skipped if its first parameter is undefined. */
export type Condition = [sql: string, ...parameters: unknown[]];

export interface Order {
  column: string;
  direction: 'ASC' | 'DESC';
  /** The last row of the page before: its value in the column, and its id. */
  after?: [value: unknown, id: string];
}

/** The clauses for keyset pagination, in which a late page costs no more than the first. */
export function pageClauses(
  conditions: Condition[],
  order: Order,
  limit: number,
): [string, unknown[]] {
  const { column, direction, after } = order;
  const beyond = direction === 'ASC' ? '>' : '<';
  const given = conditions.filter(([, value]) => value !== undefined);
  if (after) {
    const [value, id] = after;
    given.push([
      `${column} ${beyond}= ? AND (${column} ${beyond} ? OR id ${beyond} ?)`,
      value,
      value,
      id,
    ]);
  }
  return [
    `WHERE ${given.map(([sql]) => sql).join(' AND ')}
     ORDER BY ${column} ${direction}, id ${direction} LIMIT ?`,
    [...given.flatMap(([, ...values]) => values), limit + 1],
  ];
}

/** The row that `starting_after` names, if it was given. */
export async function cursorRow<Row>(
  id: string | undefined,
  find: (id: string) => Promise<Row | undefined>,
): Promise<Row | undefined> {
  if (id === undefined) return undefined;
  const row = await find(id);
  if (!row)
    throw new CodedError(
      'invalid_request',
      'starting_after must be the id of an item in this list',
    );
  return row;
}
