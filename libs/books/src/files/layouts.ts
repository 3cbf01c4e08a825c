import { TAG_PREFIX } from '#providers';
import { quoted, refusal } from './refusal.js';

export const LAYOUTS = [
  'balance_change',
  'payout_reconciliation',
  'balance_history',
  'payments',
  'payout_page',
] as const;
export type Layout = (typeof LAYOUTS)[number];

const tag = (name: string, object = 'payment'): string[] => [
  `${object}_metadata[${TAG_PREFIX}${name}]`,
  `${TAG_PREFIX}${name} (metadata)`,
];

/** Each field's names, the best first. A name with UTC in it says what zone its times are in. */
const SHARED = {
  created: ['created_utc', 'Created date (UTC)', 'created', 'Created date'],
  availableOn: ['available_on_utc', 'available_on'],
  currency: ['currency'],
  fee: ['fee'],
  description: ['description'],
  intentId: ['payment_intent_id'],
  deploymentTag: tag('deployment'),
  refundDeploymentTag: tag('deployment', 'refund'),
  paymentTag: tag('payment'),
  refundTag: tag('refund', 'refund'),
};

const TRANSACTIONS = {
  ...SHARED,
  net: ['net'],
  shopperAmount: ['customer_facing_amount'],
  shopperCurrency: ['customer_facing_currency'],
};

const COLUMNS = {
  balance_change: {
    ...TRANSACTIONS,
    id: ['balance_transaction_id'],
    gross: ['gross'],
    category: ['reporting_category'],
    sourceId: ['source_id'],
    chargeId: ['charge_id'],
    payoutId: ['automatic_payout_id'],
  },
  balance_history: {
    ...TRANSACTIONS,
    id: ['id'],
    gross: ['Amount'],
    category: ['Type'],
    sourceId: ['Source'],
    payoutId: ['Transfer'],
  },
  payments: {
    ...SHARED,
    id: ['id'],
    gross: ['Amount'],
    status: ['Status'],
    captured: ['Captured'],
    settledAmount: ['Converted Amount'],
    settledCurrency: ['Converted Currency'],
  },
  payout_page: {
    ...SHARED,
    id: ['ID'],
    gross: ['Amount'],
    fee: ['Fees'],
    net: ['Net'],
    category: ['Type'],
    settledAmount: ['Converted Amount'],
    settledCurrency: ['Converted Currency'],
  },
};

type KeysOf<Union> = Union extends object ? keyof Union : never;
export type Field = KeysOf<(typeof COLUMNS)[keyof typeof COLUMNS]>;

const ALWAYS: Field[] = ['id', 'created', 'currency', 'gross'];

export interface Header {
  /** The two itemized reports share their columns, and are told apart once their rows have been read. */
  layout: keyof typeof COLUMNS;
  names: string[];
  positions: Partial<Record<Field, number>>;
}

/** A name without its case, spaces and punctuation. */
export function bare(name: string): string {
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^a-z0-9]/g, '');
}

/** Gives `undefined` for a row that is not a header, such as a title. */
export function toHeader(cells: string[], row: number): Header | undefined {
  const names = cells.map(bare);
  const layout = layoutOf(new Set(names));
  if (!layout) return undefined;
  const required = [...ALWAYS, ...(layout === 'payments' ? ['status'] : ['category', 'fee'])];
  if (layout === 'payout_page') required.push('settledAmount', 'settledCurrency');
  const positions: Header['positions'] = {};
  for (const [field, aliases] of Object.entries(COLUMNS[layout]) as [Field, string[]][]) {
    const alias = aliases.find((name) => names.includes(bare(name)));
    if (alias === undefined) {
      if (!required.includes(field)) continue;
      const cause = `there is no column ${quoted(aliases[0] ?? field)}. Download the report with it.`;
      throw refusal(cause, row);
    }
    const position = names.indexOf(bare(alias));
    if (names.lastIndexOf(bare(alias)) !== position) {
      throw refusal('there are two columns of this name', row, cells[position]);
    }
    positions[field] = position;
  }
  return {
    layout,
    names: cells.slice(0, cells.findLastIndex((cell) => cell !== '') + 1),
    positions,
  };
}

function layoutOf(names: Set<string>): Header['layout'] | undefined {
  const has = (wanted: string): number =>
    wanted.split(' ').filter((name) => names.has(name)).length;
  if (has('balancetransactionid reportingcategory gross') >= 2) return 'balance_change';
  if (has('id amount currency fee') < 2) return undefined;
  if (has('type net') > 0 && has('fees convertedamount') > 0 && has('fee status') === 0)
    return 'payout_page';
  if (has('type net') === 2) return 'balance_history';
  if (has('status amountrefunded') > 0) return 'payments';
  return has('type net') > 0 ? 'balance_history' : undefined;
}
