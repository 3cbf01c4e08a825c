import { ApiProperty } from '@nestjs/swagger';
import type { ExceptionKind } from '../matching/causes.js';

export const VERDICT_STATUSES = ['running', 'clean', 'differences', 'incomplete'] as const;

export type VerdictStatus = (typeof VERDICT_STATUSES)[number];

/** Whether a day, a run, a payout or a month is clean. It is worked out on each read. */
export class Verdict {
  @ApiProperty({
    enum: VERDICT_STATUSES,
    description: 'As of now. `clean` means that everything was seen and nothing is open.',
  })
  status!: VerdictStatus;

  @ApiProperty({ description: 'More rows may follow, so it does not count toward a close.' })
  so_far!: boolean;

  @ApiProperty({
    type: Object,
    additionalProperties: { type: 'integer' },
    description: 'Open exceptions by kind, whichever run found them.',
  })
  differences!: Partial<Record<ExceptionKind, number>>;

  @ApiProperty({ type: 'integer', description: 'Differences that finance has accepted.' })
  accepted!: number;

  /** All of the above in words. */
  @ApiProperty({ example: 'Clean: 1 accepted difference.' }) summary!: string;
}

/** How much of a verdict's subject has been checked. */
export type Completeness = 'running' | 'incomplete' | 'so_far' | 'whole';

const WORDS: Record<VerdictStatus, string> = {
  running: 'Running',
  clean: 'Clean',
  differences: 'Not clean',
  incomplete: 'Incomplete',
};

/** Clean means that everything was seen, and that nothing is open. */
export function verdictOf(
  completeness: Completeness,
  { differences, accepted }: Pick<Verdict, 'differences' | 'accepted'>,
): Verdict {
  const open = openCount(differences);
  const isSeen = completeness === 'whole' || completeness === 'so_far';
  const status = !isSeen ? completeness : open > 0 ? 'differences' : 'clean';
  const headline = WORDS[status] + (completeness === 'so_far' ? ' so far' : '');
  const counts = [counted(open, 'open exception'), counted(accepted, 'accepted difference')]
    .filter(Boolean)
    .join(', ');
  const summary = counts ? `${headline}: ${counts}.` : `${headline}.`;
  return { status, so_far: completeness === 'so_far', differences, accepted, summary };
}

export function openCount(differences: Verdict['differences']): number {
  return Object.values(differences).reduce((sum, count) => sum + count, 0);
}

function counted(count: number, noun: string): string {
  return count === 0 ? '' : `${count} ${noun}${count === 1 ? '' : 's'}`;
}
