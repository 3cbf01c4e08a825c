import { Field, TextField } from './fields.js';

const DEFAULT_LIMIT = 20;
const MAX_LIMIT = 100;

export class LimitQuery {
  @Field(
    {
      schema: { type: 'integer', minimum: 1, maximum: MAX_LIMIT, default: DEFAULT_LIMIT },
      isValid: (value) =>
        typeof value === 'string' && /^[1-9]\d*$/.test(value) && Number(value) <= MAX_LIMIT,
      complaint: `must be a whole number from 1 to ${MAX_LIMIT}`,
    },
    { optional: true },
  )
  limit?: string;
}

export class PageQuery extends LimitQuery {
  @TextField(255, { optional: true, description: 'The id of the last item of the page before.' })
  starting_after?: string;
}

export function withLimit<Query extends LimitQuery>(
  query: Query,
): Omit<Query, 'limit'> & { limit: number } {
  return { ...query, limit: Number(query.limit ?? DEFAULT_LIMIT) };
}
