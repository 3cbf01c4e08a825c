/** Minor units by currency. An absent currency is zero. */
export type Amounts = Map<string, number>;

export function plus(left: Amounts, right: Amounts, sign: 1 | -1 = 1): Amounts {
  const sum = new Map(left);
  for (const [currency, amount] of right)
    sum.set(currency, (sum.get(currency) ?? 0) + sign * amount);
  return sum;
}

export function minus(left: Amounts, right: Amounts): Amounts {
  return plus(left, right, -1);
}

export function currenciesOf(...all: Amounts[]): string[] {
  return [...new Set(all.flatMap((amounts) => [...amounts.keys()]))].sort();
}
