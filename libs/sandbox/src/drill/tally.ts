export type Counts = Record<string, number>;

export class Tally {
  readonly counts: Counts = {};

  add(name: string, count = 1): void {
    this.counts[name] = (this.counts[name] ?? 0) + count;
  }
}

export function countBy<Item>(items: Item[], nameOf: (item: Item) => string): Counts {
  const tally = new Tally();
  for (const item of items) tally.add(nameOf(item));
  return tally.counts;
}

export function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
