import type { QueryRunner } from 'typeorm';
import { newId } from '#core';
import { CreateTables, QUEUE_COLUMNS } from './create-tables.js';

export class Access1798761600001 extends CreateTables {
  protected readonly tables = {
    deployment: `
      singleton TINYINT NOT NULL PRIMARY KEY CHECK (singleton = 1),
      id VARBINARY(40) NOT NULL`,

    provider_accounts: `
      id VARBINARY(40) NOT NULL PRIMARY KEY,
      provider_id VARBINARY(255) NOT NULL,
      livemode BOOLEAN NOT NULL,
      key_digest VARBINARY(43) NOT NULL,
      pinned_at DATETIME(3) NOT NULL,
      UNIQUE KEY one_name_per_account (provider_id, livemode)`,

    tenants: `
      id VARBINARY(40) NOT NULL PRIMARY KEY,
      name VARBINARY(400) NOT NULL,
      account VARBINARY(40) NOT NULL,
      created_at DATETIME(3) NOT NULL,
      UNIQUE KEY one_tenant_per_name (name)`,

    api_keys: `
      id VARBINARY(40) NOT NULL PRIMARY KEY,
      secret_digest VARBINARY(43) NOT NULL,
      role VARBINARY(16) NOT NULL,
      tenant_id VARBINARY(40),
      name VARCHAR(100),
      created_at DATETIME(3) NOT NULL,
      last_used_at DATETIME(3),
      revoked_at DATETIME(3),
      UNIQUE KEY by_secret (secret_digest),
      FOREIGN KEY (tenant_id) REFERENCES tenants (id),
      CONSTRAINT only_merchants_have_tenants CHECK ((role = 'merchant') = (tenant_id IS NOT NULL))`,

    checkout_tokens: `
      tenant_id VARBINARY(40) NOT NULL,
      reference VARBINARY(800) NOT NULL,
      secret_digest VARBINARY(43) NOT NULL,
      terms MEDIUMTEXT NOT NULL,
      expires_at DATETIME(3) NOT NULL,
      PRIMARY KEY (tenant_id, reference),
      UNIQUE KEY by_secret (secret_digest),
      KEY by_expiry (expires_at)`,

    checkout_attempts: `
      token_digest VARBINARY(43) NOT NULL,
      number INT NOT NULL,
      expires_at DATETIME(3) NOT NULL,
      PRIMARY KEY (token_digest, number),
      KEY by_expiry (expires_at)`,

    jobs: `
      id VARBINARY(100) NOT NULL PRIMARY KEY,
      ${QUEUE_COLUMNS},
      bookmark TEXT,
      succeeded_at DATETIME(3)`,
  };

  override async up(runner: QueryRunner): Promise<void> {
    await super.up(runner);
    await runner.query(
      'INSERT INTO deployment (singleton, id) VALUES (1, ?) ON DUPLICATE KEY UPDATE id = id',
      [newId('dep')],
    );
  }
}
