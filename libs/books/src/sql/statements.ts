import type { QueryRunner } from 'typeorm';
import { inPackets, toStatements, type Write } from '#db';

/** Statements that insert each row, or replace the one that has its key. */
export function toReplacements(inserts: Write[]): string[] {
  return toStatements(inserts).map((statement) => statement.replace(/^INSERT/, 'REPLACE'));
}

/** Runs the statements in one transaction, sending as many at a time as fit in a packet. */
export async function commitAll(queryRunner: QueryRunner, statements: string[]): Promise<void> {
  if (statements.length === 0) return;
  await queryRunner.manager.transaction(async (manager) => {
    for (const packet of inPackets(statements)) await manager.query(packet.join(';'));
  });
}
