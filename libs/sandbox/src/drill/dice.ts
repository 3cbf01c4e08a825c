import { seededRandom } from '#sandbox/stripe-simulator';

/** Seeded choices. */
export class Dice {
  private readonly random: () => number;

  constructor(seed: number) {
    this.random = seededRandom(seed);
  }

  /** Both ends included. */
  between(least: number, most: number): number {
    return least + Math.floor(this.random() * (most - least + 1));
  }

  chance(probability: number): boolean {
    return this.random() < probability;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)] as Item;
  }

  shuffled<Item>(items: readonly Item[]): Item[] {
    const ranked = items.map((item) => ({ item, rank: this.random() }));
    return ranked.sort((left, right) => left.rank - right.rank).map(({ item }) => item);
  }

  seed(): number {
    return this.between(0, 2 ** 32 - 1);
  }

  /** A separate generator for a concurrent task, so that its timing cannot change this sequence. */
  fork(): Dice {
    return new Dice(this.seed());
  }
}
