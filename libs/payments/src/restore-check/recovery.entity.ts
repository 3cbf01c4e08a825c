import { Entity } from 'typeorm';
import { ExactColumn, JsonColumn, Queued, TextColumn, TimeColumn } from '#db';

/** A recovery that the service began by itself. No replica moves money while one is open. */
@Entity('recoveries')
export class RecoveryRecord extends Queued {
  @ExactColumn() account!: string;
  /** The account again, until it has finished. Unique, so that replicas share one recovery. */
  @ExactColumn({ nullable: true }) openAccount!: string | null;
  @TimeColumn() since!: Date;
  /** For finance. Null if another replica had already put everything right. */
  @TextColumn({ nullable: true }) summary!: string | null;
  /** The provider's ids of what could not be taken back. They start no second recovery. */
  @JsonColumn() setAside!: string[];
  @TimeColumn() startedAt!: Date;
  @TimeColumn({ nullable: true }) finishedAt!: Date | null;
}
