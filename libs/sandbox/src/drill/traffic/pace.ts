const WIDTH = { least: 24, most: 600, step: 0.25 };
const MEDIAN_ANSWER_MS = 250;

/**
 * How many orders to have in hand: as many as leave half of the answers quick. A fixed number would
 * idle a fast machine, and on a slow one would fail most payments before they reached Stripe.
 */
export class Pace {
  width = WIDTH.least;

  answered(afterMs: number): void {
    const width = this.width + (afterMs < MEDIAN_ANSWER_MS ? WIDTH.step : -WIDTH.step);
    this.width = Math.min(Math.max(width, WIDTH.least), WIDTH.most);
  }
}
