import { Entity } from 'typeorm';
import { TextColumn, TimeColumn } from '../queries/columns.js';
import { Queued } from './queued.entity.js';

/** Recurring work that runs on one replica at a time. */
@Entity('jobs')
export class Job extends Queued {
  /** Where the last run stopped. Only the job itself interprets it. */
  @TextColumn({ nullable: true }) bookmark!: string | null;
  @TimeColumn({ nullable: true }) succeededAt!: Date | null;
}
