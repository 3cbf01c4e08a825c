import { ApiPropertyOptional } from '@nestjs/swagger';
import { IsOptional } from 'class-validator';
import { IsText, Satisfies } from './validators.js';

const DEFAULT_LIMIT = 20;
const MAX_LIMIT = 100;

function isLimit(value: unknown): boolean {
  return typeof value === 'string' && /^[1-9]\d*$/.test(value) && Number(value) <= MAX_LIMIT;
}

export class LimitQuery {
  @ApiPropertyOptional({ type: 'integer', minimum: 1, maximum: MAX_LIMIT, default: DEFAULT_LIMIT })
  @IsOptional()
  @Satisfies(isLimit, { message: `$property must be a whole number from 1 to ${MAX_LIMIT}` })
  limit?: string;
}

export class PageQuery extends LimitQuery {
  @ApiPropertyOptional({ description: 'The id of the last item of the page before.' })
  @IsOptional()
  @IsText(255)
  starting_after?: string;
}

export function withLimit<Query extends LimitQuery>(
  query: Query,
): Omit<Query, 'limit'> & { limit: number } {
  return { ...query, limit: Number(query.limit ?? DEFAULT_LIMIT) };
}
