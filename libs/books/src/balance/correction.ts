import { BALANCE_CORRECTION } from '../rows/categories.js';
import { newRow, type Placement } from '../rows/readings.js';
import type { StatementRow } from '../rows/row.entity.js';
import type { Exception } from '../exceptions/exception.entity.js';

/** The row that brings the books to the provider's balance when finance accepts a gap. */
export function correctionFor(gap: Exception, placement: Placement): StatementRow {
  return newRow(
    {
      origin: 'api',
      id: gap.ours?.id ?? gap.id,
      createdMs: gap.occurredAt.getTime(),
      resolutionMs: 1,
      category: BALANCE_CORRECTION,
      currency: gap.currency,
      gross: (gap.theirs?.amount ?? 0) - (gap.ours?.amount ?? 0),
      fee: 0,
      description: `Accepted in ${gap.id}`,
      ...{ sourceId: null, sourceFailed: false, paymentRef: null, taggedId: null, payoutId: null },
      ...{ shopperAmount: null, shopperCurrency: null, exchangeRate: null },
    },
    placement,
  );
}
