import { ApiProperty } from '@nestjs/swagger';
import {
  type ClearingAge as ClearingAgeView,
  type ClearingBalance as ClearingBalanceView,
  type ClearingItem as ClearingItemView,
  type ClearingView,
  MAX_CLEARING_ITEMS,
  MOVEMENT_KINDS,
} from '#books';

class ClearingAge implements ClearingAgeView {
  @ApiProperty({ type: 'integer' }) from_days!: number;

  @ApiProperty({ type: 'integer', nullable: true, description: 'Left out of the band.' })
  until_days!: number | null;

  @ApiProperty({ type: 'integer' }) count!: number;
  @ApiProperty({ type: 'integer' }) amount!: number;
}

class ClearingBalance implements ClearingBalanceView {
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

class ClearingItem implements ClearingItemView {
  @ApiProperty() payment_id!: string;
  @ApiProperty({ description: "The payment, the refund, or a dispute's row." }) source_id!: string;
  @ApiProperty({ enum: MOVEMENT_KINDS }) kind!: ClearingItemView['kind'];

  @ApiProperty({ type: 'integer', description: 'Below zero for money that went out.' })
  amount!: number;

  @ApiProperty() currency!: string;
  @ApiProperty({ format: 'date-time' }) posted_at!: string;
}

export class ClearingBook implements ClearingView {
  @ApiProperty({ enum: ['clearing'] }) object!: 'clearing';
  @ApiProperty() account!: string;
  @ApiProperty({ type: [ClearingBalance] }) balances!: ClearingBalance[];

  @ApiProperty({ type: [ClearingItem], description: `Up to ${MAX_CLEARING_ITEMS}.` })
  oldest!: ClearingItem[];
}
