import type { QueryRunner } from 'typeorm';
import { isAlreadyAltered } from '../connection/database-errors.js';

/**
 * An ALTER TABLE that an interrupted migration can run again. MySQL has no IF NOT EXISTS for it, but
 * the statement is atomic: if one of its changes is already there, all of them are.
 */
export async function alterTable(
  runner: QueryRunner,
  table: string,
  changes: string,
): Promise<void> {
  try {
    await runner.query(`ALTER TABLE ${table} ${changes}`);
  } catch (error) {
    if (!isAlreadyAltered(error)) throw error;
  }
}
