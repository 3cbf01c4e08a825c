import { groupBy } from '#core';
import { type CaseFile, type Damage, isAboutMoney, isFailure } from './case-file.js';
import { erasureTimes } from './erasures.check.js';
import type { Answer, Exchange, Shown } from './facts.js';
import { awaitsImport, isLostHold } from './import.check.js';
import { areParted, isInSpan, isListed } from './lost-spans.js';

const DAMAGE_OF_TWO_IDS: Partial<Record<Exchange['kind'], Damage>> = {
  refund: 'double_refunds',
  setup: 'other_duplicates',
};

/** Everything that a client was told must be true, and must stay the same. */
export function checkAnswers(file: CaseFile): void {
  const { exchanges } = file.facts;
  const erasedFromMs = erasureTimes(exchanges);
  for (const [key, sharing] of groupBy(exchanges, ({ key }) => key)) {
    const owners = sharing.filter((exchange) => !hasGivenKeyBack(file, exchange, sharing));
    for (const exchange of owners)
      checkReplays(file, exchange, erasedFromMs.get(exchange.order) ?? Infinity);
    checkOneObject(file, key, owners);
  }
  for (const exchange of exchanges)
    for (const answer of exchange.answers) checkAnswer(file, exchange, answer);
}

/** Another request can take a key that a restore has lost, until the key's own payment comes back. */
function hasGivenKeyBack(file: CaseFile, exchange: Exchange, sharing: Exchange[]): boolean {
  const isLost = (answer: Answer): boolean =>
    file.facts.restores.some((restore) => isInSpan(answer, restore));
  const own = exchange.answers.filter(isOwn);
  return (
    sharing.some((other) => other !== exchange && other.answers.some(isLost)) &&
    own.length > 0 &&
    own.every(({ shown }) => file.replacedUnsent.has(shown.id))
  );
}

/** Whether the answer is about the key's own object. A 409 or a 503 may show somebody else's. */
function isOwn(answer: Answer): answer is Answer & { shown: Shown } {
  return answer.shown !== undefined && answer.status <= 402;
}

function isStored({ kind }: Exchange, answer: Answer): boolean {
  if (kind.startsWith('read') || !isOwn(answer) || answer.status === 202) return false;
  if (answer.replayed || answer.status !== 201) return true;
  // An answer that waits on the shopper or the bank may still change.
  return ['succeeded', 'requires_capture'].includes(answer.shown.status);
}

function checkOneObject(file: CaseFile, key: string, sharing: Exchange[]): void {
  const answers = sharing.flatMap((exchange) => exchange.answers);
  const own = answers.filter(isOwn);
  // A key whose object a restore took is new again. If it was told "failed", that must stay true.
  const hasOnlyFailed = own.every(({ status }) => status === 202 || status === 402);
  const binding = own.filter(
    ({ status, shown }) => (status === 402 && !hasOnlyFailed) || !file.isVoid(shown.id),
  );
  const ids = new Set(binding.map(({ shown }) => shown.id));
  const [first] = sharing;
  if (first && ids.size > 1) {
    const damage = DAMAGE_OF_TWO_IDS[first.kind] ?? 'double_charges';
    file.report(damage, first.order, `the key ${key} gave ${[...ids].join(' and ')}`);
  }
  if (answers.some(({ code, shown }) => code === 'reference_in_use' && ids.has(shown?.id ?? ''))) {
    file.report('false_failures', key, 'refused because of its own payment');
  }
}

function checkReplays(file: CaseFile, exchange: Exchange, erasedFromMs: number): void {
  const { kind, key, answers } = exchange;
  // Evidence that never reached Stripe leaves nothing to restore. `checkDisputes` judges the rest.
  const staysAccepted = (earlier: Answer & { shown: Shown }): boolean =>
    ['pay', 'refund', 'setup'].includes(kind) && !file.forgotten.has(earlier.shown.id);
  for (const answer of answers) {
    if (answer.status === 429 || answer.status >= 500) continue;
    // A restore can bring back an earlier request on the dispute as open, and this one then waits.
    if (answer.code === 'operation_in_progress' && !isAboutMoney(exchange)) continue;
    if (kind === 'read_dispute' || awaitsImport(file, exchange, answer)) continue;
    // A provider keeps no answer's bytes, and nothing of a capture's, a cancel's or an accept's key.
    const sharesHistory = (other: Answer): boolean =>
      !areParted(other, answer, file.facts.restores);
    const storedAt = answers.findIndex(
      (other) => isStored(exchange, other) && sharesHistory(other),
    );
    const ownAt = answers.findIndex(
      (other) => isOwn(other) && (sharesHistory(other) || staysAccepted(other)),
    );
    const stored = answers[storedAt];
    if (ownAt >= 0 && answer.known > ownAt && !isOwn(answer)) {
      file.report('false_failures', key, `refused with ${answer.code} after it was accepted`);
    }
    if (!stored || (answer.known <= storedAt && !isStored(exchange, answer))) continue;
    const mayBeErased = Math.max(answer.heardAtMs, stored.heardAtMs) >= erasedFromMs;
    if (answer.status !== stored.status || (answer.digest !== stored.digest && !mayBeErased)) {
      file.report('ledger_mismatches', key, 'a replay differs from the first answer');
    }
  }
}

function checkAnswer(file: CaseFile, exchange: Exchange, answer: Answer): void {
  const { kind, key, amount } = exchange;
  // A dispute is not found until its event has come.
  const mayBeMissing =
    kind === 'read_dispute' ||
    file.isVoid(exchange.target ?? '') ||
    awaitsImport(file, exchange, answer);
  if (answer.status === 404 && !mayBeMissing) {
    file.report('lost_payments', key, `${exchange.target} was not found`);
  }
  if ([400, 401, 403].includes(answer.status)) {
    file.report('false_failures', key, `a valid request was refused with ${answer.code}`);
  }
  const { shown } = answer;
  if (!shown || !isAboutMoney(exchange)) return;
  const isKept = file.payments.has(shown.id) || file.refunds.has(shown.id);
  if (!isKept && !file.isVoid(shown.id) && !isLostHold(file, shown.provider_id)) {
    file.report('lost_payments', shown.id, 'shown to a client, but not stored');
  }
  if (kind === 'refund' || kind === 'cancel_refund') checkShownRefund(file, shown);
  else checkShownPayment(file, shown, answer);
  if (!isOwn(answer)) return;

  if (amount !== undefined && (kind === 'pay' || kind === 'refund')) {
    file.expectEqual(key, 'the amount answered', shown.amount, amount);
  }
  if (answer.code === 'payment_failed') {
    file.checkPaymentFailure(shown.id, shown.provider_id, 'answered 402');
  }
  if (answer.code === 'refund_failed') {
    file.checkRefundFailure(shown.id, shown.provider_id, 'answered 402');
  }
  if (kind === 'cancel_refund') file.checkRefundFailure(shown.id, shown.provider_id, 'cancelled');
  if (kind === 'capture' || kind === 'cancel') checkAction(file, exchange, answer);
}

function checkAction(file: CaseFile, exchange: Exchange, answer: Answer & { shown: Shown }): void {
  const { kind, key, amount = answer.shown.amount } = exchange;
  const made = file.theirPayments.get(answer.shown.provider_id);
  const isDone =
    kind === 'capture' ? made?.amount_received === amount : !made || made.status === 'canceled';
  if (answer.status === 402 && isDone) {
    file.report('false_failures', key, `answered 402, but the provider did the ${kind}`);
  }
  if (answer.status === 200 && !isDone) {
    file.report('ledger_mismatches', key, `answered 200, but the provider did no such ${kind}`);
  }
}

function checkShownPayment(file: CaseFile, shown: Shown, answer: Answer): void {
  const { id, status, provider_id } = shown;
  const stored = file.payments.get(id);
  if (isFailure(status)) file.checkPaymentFailure(id, provider_id, `shown as ${status}`);
  // A restore can leave a payment from before its order was made, and nothing lists an unpaid order.
  const isOrderLost =
    !isListed(shown) &&
    file.theirPayments.get(provider_id)?.status === 'canceled' &&
    file.facts.restores.some((restore) => isInSpan(answer, restore));
  if (stored && provider_id && !isOrderLost)
    file.expectEqual(id, "the provider's id", stored.provider_id, provider_id);
  if (status !== 'succeeded') return;
  const made = file.theirPayments.get(provider_id);
  if (made?.status === 'succeeded') {
    file.expectEqual(id, 'the capture shown', shown.amount_captured, made.amount_received);
  } else {
    file.report('lost_payments', id, 'shown as succeeded, but the provider took no money');
  }
}

function checkShownRefund(file: CaseFile, { id, status, amount, provider_id }: Shown): void {
  if (status === 'pending' || status === 'failed') return;
  const made = file.theirRefunds.get(provider_id);
  if (made) file.expectEqual(id, 'the refund shown', amount, made.amount);
  else file.report('lost_payments', id, `shown as ${status}, but the provider has no such refund`);
}
