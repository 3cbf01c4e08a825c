export interface Page<Item> {
  data: Item[];
  has_more: boolean;
}

export interface PageRequest {
  limit: number;
  starting_after?: string;
}

/** Makes a page from a query that asked for `limit + 1` rows. */
export function toPage<Row, Item>(
  rows: Row[],
  limit: number,
  present: (row: Row) => Item,
): Page<Item> {
  return { data: rows.slice(0, limit).map((row) => present(row)), has_more: rows.length > limit };
}
