import { Injectable } from '@nestjs/common';
import { after, HOUR_MS } from '#core';
import { Deployment } from '#db';
import { eachPage, type ListedIntent, type PaymentProvider, Providers } from '#provider';
import { type Hint, Settlement } from '../settlement.js';
import { PaymentStore } from '../store/payment.store.js';
import { IntentRestorer, type OurIntent } from './intent.restorer.js';

// For clocks that disagree, and for a backup that took a while to make.
const MARGIN_MS = HOUR_MS;

export interface RecoveryResult {
  intents_checked: number;
  payments_recovered: number;
  refunds_recovered: number;
  /** Payments that a person must look at, such as an order that was paid again since the restore. */
  flagged: string[];
  /** Our refunds whose payments are missing too: recover from an earlier time. */
  unplaced_refunds: string[];
}

/** Takes back from Stripe what a restored backup lacks. It can be run again, and moves no money twice. */
@Injectable()
export class Recovery {
  constructor(
    private readonly restorer: IntentRestorer,
    private readonly settlement: Settlement,
    private readonly store: PaymentStore,
    private readonly providers: Providers,
    private readonly deployment: Deployment,
  ) {}

  async recover(account: string, backedUpAt: Date): Promise<RecoveryResult> {
    const provider = this.providers.payments(account, 'background');
    const since = after(backedUpAt, -MARGIN_MS);
    const intents = await this.recoverIntents(account, provider, since);
    const refunds = await this.recoverRefunds(account, provider, since);
    // Older payments may have been captured, cancelled or disputed since, and older refunds have failed.
    for await (const notices of eachPage((cursor) => provider.listNotices(since, cursor))) {
      for (const notice of notices) await this.follow({ ...notice, account });
    }
    for await (const disputes of eachPage((cursor) => provider.listDisputes(since, cursor))) {
      for (const { id: objectId, intentId } of disputes) {
        if (!intentId) continue;
        await this.follow({ account, subject: 'dispute', objectId, intentId, hintedStatus: null });
      }
    }
    const flagged = await this.store.payments.select('WHERE flagged_at >= ? AND account = ?', [
      since,
      account,
    ]);
    return { ...intents, ...refunds, flagged: flagged.map(({ id }) => id) };
  }

  private async recoverIntents(
    account: string,
    provider: PaymentProvider,
    since: Date,
  ): Promise<Pick<RecoveryResult, 'intents_checked' | 'payments_recovered'>> {
    const deployment = await this.deployment.id();
    const isOurs = (intent: ListedIntent): intent is OurIntent =>
      intent.tags?.deployment === deployment;
    const ours: OurIntent[] = [];
    for await (const page of eachPage((cursor) => provider.listIntents(since, cursor))) {
      ours.push(...page.filter(isOurs));
    }
    ours.reverse().sort((left, right) => rank(left) - rank(right));
    let recovered = 0;
    for (const intent of ours) if (await this.restorer.restore(account, intent)) recovered++;
    return { intents_checked: ours.length, payments_recovered: recovered };
  }

  private async recoverRefunds(
    account: string,
    provider: PaymentProvider,
    since: Date,
  ): Promise<Pick<RecoveryResult, 'refunds_recovered' | 'unplaced_refunds'>> {
    const deployment = await this.deployment.id();
    const isKnown = async (id: string): Promise<boolean> =>
      !!(await this.store.refundByProviderId(id));
    const missing = [];
    for await (const page of eachPage((cursor) => provider.listRefunds({ since }, cursor))) {
      const known = await Promise.all(page.map(({ id }) => isKnown(id)));
      missing.push(...page.filter((_, index) => !known[index]));
    }
    const result = { refunds_recovered: 0, unplaced_refunds: [] as string[] };
    for (const { id: objectId, intentId, status: hintedStatus, tags } of missing) {
      if (intentId)
        await this.follow({ account, subject: 'refund', objectId, intentId, hintedStatus });
      if (await isKnown(objectId)) result.refunds_recovered++;
      else if (tags?.deployment === deployment) result.unplaced_refunds.push(objectId);
    }
    return result;
  }

  private follow(hint: Hint): Promise<void> {
    return this.settlement.follow(hint, 'recovery');
  }
}

/** An orphan bears the same tags as the intent that was used, so those with signs of use go first. */
function rank({ status, lastFailure }: ListedIntent): number {
  if (status === 'requires_payment_method' && lastFailure === null) return 2;
  return status === 'canceled' ? 1 : 0;
}
