import { ApiProperty, ApiSchema } from '@nestjs/swagger';

/** The open exceptions of one business day. */
@ApiSchema({ name: 'OpenDay' })
export class OpenDayDto {
  @ApiProperty({ format: 'date' }) day!: string;
  @ApiProperty({ type: 'integer' }) count!: number;
}
