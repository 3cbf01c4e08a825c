import { Injectable } from '@nestjs/common';
import { type AccountSettings, Clock, digest, secretKeyVariable } from '#core';
import { Database, type Table } from '#db';
import { valueOf, type Outcome } from './outcome.js';
import { PinnedAccount } from './pinned-account.entity.js';

/** With another account's key, every intent would seem lost and every idempotency key unused. */
export class WrongAccountError extends Error {}

export function isLiveKey(secretKey: string): boolean {
  return /^[sr]k_live_/.test(secretKey);
}

@Injectable()
export class AccountPins {
  private readonly table: Table<PinnedAccount>;

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
  ) {
    this.table = database.table(PinnedAccount);
  }

  get(name: string): Promise<PinnedAccount | undefined> {
    return this.table.get(name);
  }

  /** Pins the account on first contact, and throws unless the key leads to the pinned one. */
  async verify(
    { name, secretKey }: AccountSettings,
    askAccountId: () => Promise<Outcome<string>>,
  ): Promise<void> {
    const keyDigest = digest(secretKey);
    const livemode = isLiveKey(secretKey);
    const known = await this.get(name);
    if (known?.keyDigest === keyDigest) return;
    if (known && known.livemode !== livemode) throw wrongAccount(name, known);

    const providerId = valueOf(await askAccountId());
    const found = { id: name, providerId, livemode, keyDigest, pinnedAt: this.clock.now() };
    await this.database.commit([
      this.table.insertIfAbsent(found),
      this.table.update(name, { keyDigest }, { providerId, livemode }),
    ]);
    const pinned = await this.get(name);
    if (pinned?.providerId !== providerId || pinned.livemode !== livemode) {
      throw wrongAccount(name, pinned);
    }
  }
}

function wrongAccount(name: string, pinned: PinnedAccount | undefined): WrongAccountError {
  const problem = pinned
    ? `is not a key of ${pinned.providerId} in ${pinned.livemode ? 'live' : 'test'} mode, which the account "${name}" is pinned to`
    : 'leads to a Stripe account that is already pinned under another name';
  return new WrongAccountError(`${secretKeyVariable(name)} ${problem}`);
}
