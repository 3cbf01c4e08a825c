import type { Database } from '#db';

/** Runs a query whose columns are a DTO's fields, and writes its times as the API shows them. */
export async function queryDtos<Dto>(
  database: Database,
  ...query: Parameters<Database['query']>
): Promise<Dto[]> {
  // A Date's JSON is its ISO text.
  return JSON.parse(JSON.stringify(await database.query(...query))) as Dto[];
}
