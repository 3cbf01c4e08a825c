import { Injectable } from '@nestjs/common';
import { Database } from '#db';

/** When an account's first payment began. Nothing at the provider before it can be ours. */
@Injectable()
export class AccountStart {
  constructor(private readonly database: Database) {}

  async of(account: string): Promise<Date | null> {
    // Through its tenants, because no index of the payments begins with the account.
    const [first] = await this.database.query<{ at: Date | null }>(
      `SELECT MIN((SELECT created_at FROM payments WHERE tenant_id = tenants.id
                   ORDER BY created_at LIMIT 1)) at
       FROM tenants WHERE account = ?`,
      [account],
    );
    return first?.at ?? null;
  }
}
