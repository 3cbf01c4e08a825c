import { Injectable } from '@nestjs/common';
import { Tenants } from '#access';
import { CodedError } from '#core';
import { Database, type Table } from '#db';
import { EventHistory } from '#events';
import { Ledger } from '#ledger';
import {
  Dispute,
  toDisputeDto,
  HistoryEntry,
  toHistoryDto,
  Payment,
  toPaymentDto,
  Refund,
  toRefundDto,
} from '#payments';
import { withTextTimes } from './text-times.js';
import type {
  TraceDto,
  TraceException,
  TracePayout,
  TracePosting,
  TraceRequest,
  TraceRow,
} from './trace.dto.js';

/** A payment that was stuck for days has thousands of steps. This many are kept from each end. */
const STEPS_AT_EACH_END = 150;

/** Follows a payment from its request to its deposit. It never calls the provider. */
@Injectable()
export class Traces {
  private readonly payments: Table<Payment>;
  private readonly history: Table<HistoryEntry>;
  private readonly refunds: Table<Refund>;
  private readonly disputes: Table<Dispute>;

  constructor(
    private readonly database: Database,
    private readonly tenants: Tenants,
    private readonly ledger: Ledger,
    private readonly events: EventHistory,
  ) {
    this.payments = database.table(Payment);
    this.history = database.table(HistoryEntry);
    this.refunds = database.table(Refund);
    this.disputes = database.table(Dispute);
  }

  async of(id: string): Promise<TraceDto> {
    const payment = await this.payments.get(id);
    if (!payment) throw new CodedError('not_found', 'There is no payment with that id');
    const ofPayment = 'WHERE payment_id = ? ORDER BY created_at';
    const [tenant, steps, refunds, disputes, postings, events, books] = await Promise.all([
      this.tenants.get(payment.tenantId),
      this.history.select(
        'WHERE payment_id = ? AND (version <= ? OR version > ?) ORDER BY version',
        [id, STEPS_AT_EACH_END, payment.version - STEPS_AT_EACH_END],
      ),
      this.refunds.select(ofPayment, [id]),
      this.disputes.select(ofPayment, [id]),
      this.postingsOf(id),
      this.events.ofPayment(id),
      this.inTheBooks(id),
    ]);
    return {
      payment: toPaymentDto(payment),
      tenant: tenant.name,
      account: payment.account,
      charge_id: payment.chargeId,
      flag: payment.flag,
      requests: await this.requestsOf([payment, ...refunds, ...steps]),
      steps: steps.map(toHistoryDto),
      steps_omitted: Math.max(0, payment.version - 2 * STEPS_AT_EACH_END),
      refunds: refunds.map(toRefundDto),
      disputes: disputes.map(toDisputeDto),
      postings,
      events,
      ...books,
    };
  }

  private async requestsOf(parts: { operationId: string | null }[]): Promise<TraceRequest[]> {
    const requests = await this.rows<TraceRequest>(
      `SELECT id, kind, subject_id, idempotency_key, key_scope <> '' from_browser, created_at
       FROM operations WHERE id IN (?) AND key_digest IS NOT NULL ORDER BY created_at`,
      [...new Set(parts.map(({ operationId }) => operationId))],
    );
    return requests.map((request) => ({ ...request, from_browser: Boolean(request.from_browser) }));
  }

  private async postingsOf(paymentId: string): Promise<TracePosting[]> {
    return (await this.ledger.ofPayment(paymentId)).map((posting) => {
      const { kind, fromBook: from_book, toBook: to_book, amount, currency, postedAt } = posting;
      return { kind, from_book, to_book, amount, currency, posted_at: postedAt.toISOString() };
    });
  }

  private async inTheBooks(id: string): Promise<Pick<TraceDto, 'rows' | 'payouts' | 'exceptions'>> {
    const [rows, payouts, exceptions] = await Promise.all([
      this.rows<TraceRow>(
        `SELECT id, category, result, currency, gross, fee, exchange_rate, payout_id, created_at
         FROM statement_rows WHERE payment_id = ? AND booked_on IS NOT NULL ORDER BY created_at`,
        id,
      ),
      this.rows<TracePayout>(
        `SELECT id, status, amount, currency, arrival_on, created_at FROM payouts
         WHERE (id, account) IN (SELECT payout_id, account FROM statement_rows WHERE payment_id = ?)
         ORDER BY created_at`,
        id,
      ),
      this.rows<TraceException>(
        'SELECT id, kind, status, opened_at FROM exceptions WHERE payment_id = ? ORDER BY opened_at',
        id,
      ),
    ]);
    return { rows, payouts, exceptions };
  }

  private async rows<Row>(sql: string, parameter: unknown): Promise<Row[]> {
    return (await this.database.query<object>(sql, [parameter])).map(withTextTimes<Row>);
  }
}
