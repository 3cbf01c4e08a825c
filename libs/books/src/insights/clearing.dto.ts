import { ApiProperty, ApiSchema } from '@nestjs/swagger';
import type { MovementKind } from '#ledger';
import { SHOPPER_CATEGORIES } from '../rows/categories.js';

export const MAX_CLEARING_ITEMS = 100;

export const MOVEMENT_KINDS = [...SHOPPER_CATEGORIES.values()].flatMap(
  ({ movement }) => movement ?? [],
);

export class ClearingAge {
  @ApiProperty({ type: 'integer' }) from_days!: number;

  @ApiProperty({ type: 'integer', nullable: true, description: 'Left out of the band.' })
  until_days!: number | null;

  @ApiProperty({ type: 'integer' }) count!: number;
  @ApiProperty({ type: 'integer' }) amount!: number;
}

export class ClearingBalance {
  @ApiProperty() currency!: string;

  @ApiProperty({ type: 'integer', description: "The ledger's `provider_clearing`." })
  balance!: number;

  @ApiProperty({ type: 'integer' }) count!: number;
  @ApiProperty({ type: [ClearingAge] }) ages!: ClearingAge[];

  @ApiProperty({
    type: 'integer',
    description: 'The balance less its `ages`. Zero in sound books.',
  })
  unitemised!: number;
}

export class ClearingItem {
  @ApiProperty() payment_id!: string;
  @ApiProperty({ description: "The payment, the refund, or a dispute's row." }) source_id!: string;
  @ApiProperty({ enum: MOVEMENT_KINDS }) kind!: MovementKind;

  @ApiProperty({ type: 'integer', description: 'Below zero for money that went out.' })
  amount!: number;

  @ApiProperty() currency!: string;
  @ApiProperty({ format: 'date-time' }) posted_at!: string;
}

@ApiSchema({ name: 'ClearingBook' })
export class ClearingDto {
  @ApiProperty({ enum: ['clearing'] }) object!: 'clearing';
  @ApiProperty() account!: string;
  @ApiProperty({ type: [ClearingBalance] }) balances!: ClearingBalance[];

  @ApiProperty({ type: [ClearingItem], description: `Up to ${MAX_CLEARING_ITEMS}.` })
  oldest!: ClearingItem[];
}
