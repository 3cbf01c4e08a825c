import { setTimeout as sleep } from 'node:timers/promises';
import { after, HOUR_MS, MINUTE_MS, PAYPAL_ACCOUNT, SECOND_MS } from '#core';
import { isDatabaseFailure } from '#db';
import { LONGEST_DELAY_MS } from './faults/call-faults.js';
import { RESTORE_CHECK } from './providers/simulated-paypal.js';
import { Rows } from './system/rows.js';

const EVERY_MS = SECOND_MS / 2;
/** Each of the service's waits, which no setting shortens. */
const WAITS = {
  readBackMs: 5 * MINUTE_MS,
  captureKeyMs: 30 * MINUTE_MS,
  // The longer of two, for an order that reads as 404.
  watchMs: 6 * HOUR_MS,
  restoreMs: 5 * MINUTE_MS,
};

interface WaitingPayment {
  id: string;
  operationId: string;
  releasedAtMs: string | null;
  firstSendAtMs: string | null;
}

/**
 * The service waits for minutes or hours in case a call is still on its way to PayPal. In the drill none
 * takes longer than `LONGEST_DELAY_MS`, so each wait is ended then, by moving a stored time.
 */
export class LongWaits {
  constructor(private readonly rows: Rows) {}

  /** Cuts them until the signal, through every crash and restore of the database. */
  static async cutUntil(database: { url: string }, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      await Rows.using(database.url, (rows) => new LongWaits(rows).cut()).catch(unlessPassing);
      await sleep(EVERY_MS);
    }
  }

  /**
   * A recovery at PayPal starts in the commit that begins its wait, so only a trigger can cut its margin
   * in time. With the whole margin, each would read five minutes of orders again while payments wait.
   */
  async cutRecoveryMargins(): Promise<void> {
    await this.rows.update(
      `CREATE TRIGGER drill_margin BEFORE INSERT ON recoveries FOR EACH ROW
       SET NEW.since = NEW.since + INTERVAL IF(NEW.open_account <=> ?, ?, 0) MICROSECOND`,
      [PAYPAL_ACCOUNT, (WAITS.restoreMs - LONGEST_DELAY_MS) * 1000],
    );
  }

  async cut(): Promise<void> {
    await this.cutRestoreWaits();
    const payments = await this.rows.select<WaitingPayment>(
      `SELECT id, COALESCE(JSON_VALUE(action, '$.operationId'), operation_id) operationId,
         JSON_VALUE(provider_state, '$.releasedAtMs') releasedAtMs,
         JSON_VALUE(action, '$.firstSendAtMs') firstSendAtMs
       FROM payments WHERE status IN ('pending', 'requires_action', 'requires_capture') AND account = ?`,
      [PAYPAL_ACCOUNT],
    );
    for (const payment of payments) {
      await this.cutReadBack(payment);
      await this.cutCaptureKey(payment);
    }
  }

  /**
   * Ends the watch for a late authorisation of a closed payment, and the wait for the next poll. A paused
   * replica may send late, so this is for after the faults. Gives the number of payments still watched.
   */
  async cutWatches(): Promise<number> {
    const payments = await this.rows.select<{ id: string; operationId: string; status: string }>(
      `SELECT payments.id, operations.id operationId, status
       FROM operations STRAIGHT_JOIN payments ON payments.id = subject_id
       WHERE due_at IS NOT NULL AND payments.account = ? AND status IN ('failed', 'canceled', 'processing')`,
      [PAYPAL_ACCOUNT],
    );
    const closed = payments.filter(({ status }) => status !== 'processing');
    const now = new Date();
    for (const { id } of closed) {
      await this.rows.update('UPDATE payments SET confirm_by = ? WHERE id = ? AND confirm_by < ?', [
        after(now, -WAITS.watchMs),
        id,
        after(now, -LONGEST_DELAY_MS),
      ]);
    }
    for (const { operationId } of payments) await this.bringForward(operationId);
    return closed.length;
  }

  /** Cuts the margin at each end. The first look then comes while Transaction Search is still behind. */
  private async cutRestoreWaits(): Promise<void> {
    await this.rows.update(
      `UPDATE restore_waits SET since = since + INTERVAL ? MICROSECOND,
         unknown_until = started_at + INTERVAL ? MICROSECOND
       WHERE finished_at IS NULL AND unknown_until > started_at + INTERVAL ? MICROSECOND`,
      [WAITS.restoreMs - LONGEST_DELAY_MS, LONGEST_DELAY_MS, LONGEST_DELAY_MS].map(
        (ms) => ms * 1000,
      ),
    );
    const ripe = await this.rows.select(
      'SELECT id FROM restore_waits WHERE finished_at IS NULL AND unknown_until < ?',
      [new Date()],
    );
    if (ripe.length > 0) await this.rows.bringJobForward(RESTORE_CHECK);
  }

  /** After a void, in case PayPal was working on a capture. */
  private async cutReadBack({ id, operationId, releasedAtMs }: WaitingPayment): Promise<void> {
    if (!releasedAtMs || Date.now() - Number(releasedAtMs) < LONGEST_DELAY_MS) return;
    await this.rows.update(
      "UPDATE payments SET provider_state = JSON_REPLACE(provider_state, '$.releasedAtMs', ?) WHERE id = ?",
      [Date.now() - WAITS.readBackMs, id],
    );
    await this.bringForward(operationId);
  }

  /** For a capture's next key, in case PayPal has stored an error under this one. */
  private async cutCaptureKey({ id, operationId, firstSendAtMs }: WaitingPayment): Promise<void> {
    const ageMs = (Date.now() - Number(firstSendAtMs)) % WAITS.captureKeyMs;
    if (!firstSendAtMs || ageMs < LONGEST_DELAY_MS) return;
    await this.rows.update(
      "UPDATE payments SET action = JSON_REPLACE(action, '$.firstSendAtMs', ?) WHERE id = ?",
      [Number(firstSendAtMs) - (WAITS.captureKeyMs - ageMs), id],
    );
    await this.bringForward(operationId);
  }

  private async bringForward(operationId: string): Promise<void> {
    const now = new Date();
    await this.rows.update(
      'UPDATE operations SET due_at = ? WHERE id = ? AND due_at > ? AND lease_owner IS NULL',
      [now, operationId, now],
    );
  }
}

/** A lost connection, a node that is cut off or a deadlock is left to the next round. */
function unlessPassing(error: unknown): void {
  if (!isDatabaseFailure(error)) throw error;
}
