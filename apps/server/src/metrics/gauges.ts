import { Gauge, type Registry } from 'prom-client';
import { SECOND_MS } from '#core';

// Well inside Prometheus's default scrape timeout of ten seconds.
export const SCRAPE_WAIT_MS = 4 * SECOND_MS;

export function gaugesOn(
  registry: Registry,
): (name: string, help: string, ...labelNames: string[]) => Gauge {
  return (name, help, ...labelNames) =>
    new Gauge({ name, help, labelNames, registers: [registry] });
}
