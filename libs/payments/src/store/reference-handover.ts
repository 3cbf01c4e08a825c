import { format } from 'mysql2';
import type { Write } from '#db';
import { isClosed, type Payment } from '../lifecycle/payment.entity.js';

/**
 * Imported payments can share a reference, of which the unique index lets one hold it. This gives it
 * to one of them in each commit that could leave it free: when one joins, leaves or closes.
 */
export function referenceHandover(before: Payment | undefined, payment: Payment): Write[] {
  const { reference, tenantId, claimsReference } = payment;
  const hasJoined = claimsReference === null && reference !== before?.reference;
  const hasGivenWay = !hasJoined && claimsReference === null && before?.claimsReference === 1;
  if (!hasJoined && !hasGivenWay && !isClosed(payment)) return [];
  // An unsent payment must not be handed what it has just given up.
  const onlySent = hasGivenWay ? 'AND provider_id IS NOT NULL' : '';
  // IGNORE leaves the row as it is while another holds the reference.
  const sql = `UPDATE IGNORE payments FORCE INDEX (one_payment_per_reference) SET claims_reference = 1
    WHERE reference = ? AND tenant_id = ? AND holds_reference = 1 AND claims_reference IS NULL ${onlySent}
    LIMIT 1`;
  const writes = [...new Set([reference, before?.reference])].flatMap((one): Write[] =>
    one ? [{ kind: 'statement', sql: format(sql, [one, tenantId]) }] : [],
  );
  return hasJoined && reference ? [...writes, touchHolder(payment)] : writes;
}

/**
 * Changes the holder's row and changes it back. A commit that closes the holder on another Galera
 * node cannot see the joining payment, and would otherwise leave the reference free.
 */
function touchHolder({ id, reference, tenantId }: Payment): Write {
  const sql = `UPDATE payments FORCE INDEX (one_payment_per_reference) SET claims_reference = ?
    WHERE reference = ? AND tenant_id = ? AND holds_reference = 1 AND claims_reference = ? AND id <> ?`;
  const change = (from: number, to: number): string =>
    format(sql, [to, reference, tenantId, from, id]);
  return { kind: 'statement', sql: `${change(1, 2)};${change(2, 1)}` };
}
