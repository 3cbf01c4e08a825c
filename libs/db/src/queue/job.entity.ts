import { Entity } from 'typeorm';
import { TextColumn, TimeColumn } from '../queries/columns.js';
import { Queued } from './queued.entity.js';

/** Recurring work that runs on one replica at a time. */
@Entity('jobs')
export class Job extends Queued {
  /** Where the last run stopped, in the job's own terms. */
  @TextColumn({ nullable: true }) bookmark!: string | null;
  @TimeColumn({ nullable: true }) succeededAt!: Date | null;
}
