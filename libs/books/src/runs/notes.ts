import type { FileFacts } from '../files/statement-file.js';

/** A sentence about a number of things, or none if there are none. */
export function counted(count: number, sentence: string): string[] {
  return count > 0 ? [`${sentence}: ${count}.`] : [];
}

/** What a file alone cannot prove. */
export function fileNotes(file: FileFacts, providerName: string): string[] {
  const { layout, namesSources, hasTags, unpaidRows } = file;
  return [
    `A file cannot prove that it is whole, unedited or this ${providerName} account's. A run against ${providerName} can, and a month needs one before it closes.`,
    (layout === 'payout_reconciliation' || layout === 'payout_page') &&
      `It lists only what has been paid out, so it cannot show that a payment of ours is missing at ${providerName}.`,
    layout === 'payout_page' &&
      "A payout's page names neither its payout nor its balance transactions: its lines are matched but not added to the books. Set their net against the deposit.",
    layout === 'payments' &&
      'A payments export is not the balance: its charges are matched but not added to the books, and it shows no refunds, disputes or payouts.',
    !namesSources &&
      `It has no charge, source or intent ids, so a row is matched only if ${providerName} or another file has said what that balance transaction is.`,
    !hasTags &&
      "It has no payonce metadata, so by itself it cannot tell another system's charge from one of ours that we have lost.",
    ...counted(unpaidRows, 'Charges that failed or were not paid yet, and are not in the totals'),
  ].filter((note) => note !== false);
}
