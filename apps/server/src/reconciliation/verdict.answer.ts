import { ApiProperty } from '@nestjs/swagger';
import { type Verdict as VerdictView, VERDICT_STATUSES } from '#books';

export class Verdict implements VerdictView {
  @ApiProperty({
    enum: VERDICT_STATUSES,
    description: 'As of now. `clean` means that everything was seen and nothing is open.',
  })
  status!: VerdictView['status'];

  @ApiProperty({ description: 'More rows may follow, so it does not count toward a close.' })
  so_far!: boolean;

  @ApiProperty({
    type: Object,
    additionalProperties: { type: 'integer' },
    description: 'Open exceptions by kind, whichever run found them.',
  })
  differences!: VerdictView['differences'];

  @ApiProperty({ type: 'integer', description: 'Differences that finance has accepted.' })
  accepted!: number;

  @ApiProperty({ example: 'Clean: 1 accepted difference.' }) summary!: string;
}
