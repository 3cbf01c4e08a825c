import { hash } from 'node:crypto';

export type Course = 'paid' | 'declined_first' | 'challenged' | 'reply_lost' | 'stripe_failed';

/** One order of the sample shop. The same day always gives the same orders. */
export interface Order {
  reference: string;
  amount: number;
  currency: string;
  description: string;
  /** After the day's start. */
  minute: number;
  course: Course;
}

const PRODUCTS = [
  ['Espresso blend, 1 kg', 3400],
  ['Filter sampler, 4 bags', 4800],
  ['Hand grinder', 12900],
  ['Pour-over set', 6450],
  ['Gooseneck kettle', 8900],
  ['Three-month subscription', 9600],
  ['Gift card', 5000],
  ['Wholesale case, 6 kg', 17400],
] as const;

/** Each with its price in minor units for 100 cents. */
const MARKETS = [
  ...Array<readonly [string, number]>(5).fill(['usd', 100]),
  ['eur', 92],
  ['eur', 92],
  ['gbp', 80],
  ['jpy', 150],
] as const;

const COURSES: Course[] = [
  ...Array<Course>(14).fill('paid'),
  'declined_first',
  'challenged',
  'reply_lost',
  'stripe_failed',
];

const OPENING_MINUTE = 7 * 60;
const MINUTES_APART = 80;

export function ordersOf(dayNumber: number, isWeekend: boolean): Order[] {
  const count = (isWeekend ? 3 : 6) + below(4, dayNumber);
  return Array.from({ length: count }, (_, place) => orderOf(dayNumber, place));
}

/** A day's first order is in dollars and its second in euros, and both go smoothly. */
export function orderOf(dayNumber: number, place: number): Order {
  const number = 20_000 + 10 * dayNumber + place;
  const [description, cents] = pick(PRODUCTS, `product ${number}`);
  const [currency, rate] = [MARKETS[0], MARKETS[5]][place] ?? pick(MARKETS, `market ${number}`);
  return {
    reference: `order-${number}`,
    amount: (cents * rate) / 100,
    currency,
    description,
    minute: OPENING_MINUTE + MINUTES_APART * place + below(MINUTES_APART - 20, `time ${number}`),
    course: place < 2 ? 'paid' : pick(COURSES, `course ${number}`),
  };
}

function pick<Item>(items: readonly Item[], seed: string): Item {
  return items[below(items.length, seed)] as Item;
}

function below(limit: number, seed: string | number): number {
  return hash('sha256', String(seed), 'buffer').readUInt32BE() % limit;
}
