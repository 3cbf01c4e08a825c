import { Entity } from 'typeorm';
import { ExactColumn, TimeColumn } from '#db';

@Entity('staff_sessions')
export class StaffSession {
  @ExactColumn({ primary: true }) secretDigest!: string;
  @ExactColumn() keyId!: string;
  @TimeColumn() expiresAt!: Date;
}
