import type { QueryRunner } from 'typeorm';
import { alterTable } from './alter-table.js';
import { CreateTables } from './create-tables.js';

const PROVIDER_KEYS = {
  disputes: 'id',
  dispute_movements: 'id',
  payouts: 'id',
  postings: 'source_id, kind',
};

export class Connectors1798934400020 extends CreateTables {
  protected readonly tables = {};

  override async up(runner: QueryRunner): Promise<void> {
    // `key_round` stays, for replicas of the previous version that serve during the upgrade.
    await alterTable(runner, 'payments', 'ADD COLUMN provider_state TEXT');
    await runner.query('ALTER TABLE payments ALTER key_round SET DEFAULT 0');
    await runner.query(
      `UPDATE payments SET provider_state = JSON_OBJECT(
         'operationId',
         COALESCE(JSON_UNQUOTE(JSON_EXTRACT(action, '$.operationId')), CAST(operation_id AS CHAR)),
         'keyRound', key_round)
       WHERE status IN ('pending', 'requires_capture') AND key_round > 0 AND provider_state IS NULL`,
    );
    // A provider's id is unique only within its account. It stays first, for look-ups by id alone.
    await runner.query(
      `ALTER TABLE payments DROP KEY one_payment_per_intent,
       ADD UNIQUE KEY one_payment_per_intent (provider_id, account)`,
    );
    await runner.query(
      `ALTER TABLE refunds DROP KEY one_refund_per_provider_refund,
       ADD UNIQUE KEY one_refund_per_provider_refund (provider_id, account)`,
    );
    for (const [table, key] of Object.entries(PROVIDER_KEYS)) {
      await runner.query(
        `ALTER TABLE ${table} DROP PRIMARY KEY, ADD PRIMARY KEY (${key}, account)`,
      );
    }
  }
}
