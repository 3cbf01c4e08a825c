import { ApiProperty, ApiPropertyOptional, ApiSchema } from '@nestjs/swagger';
import type { Failure } from '#providers';

@ApiSchema({ name: 'Failure' })
export class FailureDto implements Failure {
  @ApiPropertyOptional({
    example: 'card_error',
    description: "The type of Stripe's error, if it sent one. Only `card_error` is a decline.",
  })
  type?: string;

  @ApiProperty({ example: 'card_declined' }) code!: string;

  @ApiProperty({ type: String, nullable: true, example: 'insufficient_funds' })
  decline_code!: string | null;

  @ApiProperty({
    description:
      "With a checkout token, always fit to show. With a merchant key, only a `card_error`'s is.",
  })
  message!: string;
}
