import type { Dice } from '../dice.js';
import { Tally } from '../tally.js';
import { Order, type Shop } from './order.js';
import { SCENARIOS } from './scenarios.js';

const REPLAYED_SHARE = 0.1;

const EACH_ONCE = Object.entries(SCENARIOS);
const MIX = EACH_ONCE.flatMap((scenario) => Array.from({ length: scenario[1][0] }, () => scenario));

/** Plays the orders, many at a time. */
export class Traffic {
  readonly scenarios = new Tally();
  finished = 0;

  constructor(
    private readonly shop: Shop,
    private readonly dice: Dice,
    private readonly signal: AbortSignal,
  ) {}

  play(orders: number, beforeOrder: (index: number) => void): Promise<void> {
    return this.inParallel([...Array(orders).keys()], async (index) => {
      beforeOrder(index);
      // The first orders are one of each, so that a short run leaves none out.
      const [name, [, play]] = EACH_ONCE[index] ?? this.dice.pick(MIX);
      this.scenarios.add(name);
      await play(new Order(`order-${index}`, this.dice.fork(), this.shop));
      this.finished++;
    });
  }

  /** Sends old keys again: all that were last answered 202, and a share of the rest. */
  replay(): Promise<void> {
    const { client } = this.shop;
    const chosen = client.requests.filter(({ answers }) => {
      const status = answers.at(-1)?.status ?? Infinity;
      return status === 202 || (status <= 402 && this.dice.chance(REPLAYED_SHARE));
    });
    return this.inParallel(chosen, (request) => client.send(request, this.dice));
  }

  private async inParallel<Item>(
    items: Item[],
    work: (item: Item) => Promise<unknown>,
  ): Promise<void> {
    const errors: unknown[] = [];
    let running = 0;
    let onFinished = (): void => undefined;
    const untilFewerThan = async (limit: () => number): Promise<void> => {
      while (running >= limit()) await new Promise<void>((resolve) => (onFinished = resolve));
      if (errors.length > 0) throw errors[0];
      this.signal.throwIfAborted();
    };
    for (const item of items) {
      await untilFewerThan(() => this.shop.client.pace.width);
      running++;
      void work(item)
        .catch((error: unknown) => errors.push(error))
        .finally(() => {
          running--;
          onFinished();
        });
    }
    await untilFewerThan(() => 1);
  }
}
