import type { FileFacts } from '../files/statement-file.js';
import type { Tally } from './tally.js';

/** A sentence about a number of things, or none if there are none. */
export function counted(count: number, sentence: string): string[] {
  return count > 0 ? [`${sentence}: ${count}.`] : [];
}

export function tallyNotes({ counts, unlistedPayouts }: Tally): string[] {
  return [
    ...counted(counts.repeats, 'Rows that came more than once, and were counted once'),
    ...counted(counts.byRule, 'Rows that a rule accepted'),
    ...counted(counts.late, 'Rows of a closed month, which were booked in the next'),
    ...counted(counts.unknownFees, 'Charges whose fee is not known yet, and is not in the totals'),
    ...counted(
      counts.uncheckedAmounts,
      "Converted rows matched by id alone, as the file lacks the customer's amount",
    ),
    ...counted(
      counts.unknownExchange,
      "Rows whose exchange difference is not known until their charge's day has been run",
    ),
    ...counted(unlistedPayouts, 'Further payouts, which are in the totals but not listed'),
  ];
}

/** What a file alone cannot prove. */
export function fileNotes(
  { layout, namesSources, hasTags, unpaidRows }: FileFacts,
  providerName: string,
): string[] {
  const when = (applies: boolean, note: string): string[] => (applies ? [note] : []);
  return [
    `A file cannot prove that it is whole, unedited or this ${providerName} account's. A run against ${providerName} can, and a month needs one before it closes.`,
    ...when(
      layout === 'payout_reconciliation' || layout === 'payout_page',
      `It lists only what has been paid out, so it cannot show that a payment of ours is missing at ${providerName}.`,
    ),
    ...when(
      layout === 'payout_page',
      "A payout's page names neither its payout nor its balance transactions: its lines are matched but not added to the books. Set their net against the deposit.",
    ),
    ...when(
      layout === 'payments',
      'A payments export is not the balance: its charges are matched but not added to the books, and it shows no refunds, disputes or payouts.',
    ),
    ...when(
      !namesSources,
      `It has no charge, source or intent ids, so a row is matched only if ${providerName} or another file has said what that balance transaction is.`,
    ),
    ...when(
      !hasTags,
      "It has no payonce metadata, so by itself it cannot tell another system's charge from one of ours that we have lost.",
    ),
    ...counted(unpaidRows, 'Charges that failed or were not paid yet, and are not in the totals'),
  ];
}

export function unidentified(rows: number, providerName: string): string {
  return `Rows that may be ours, but which the file does not identify: ${rows}. Download it with the source_id column, or run the same days against ${providerName}.`;
}
