import { hash } from 'node:crypto';
import { CodedError } from '#core';
import { formatMoney } from '#providers';
import type { StatementRow } from '../rows/row.entity.js';
import type { OurRecord } from '../matching/our-records.js';
import type { LinkPreviewDto } from '../exceptions/exception.dto.js';
import { ourSide, providerSide } from '../matching/finding.js';

export function previewOf(row: StatementRow, record: OurRecord): LinkPreviewDto {
  const { shopperAmount: amount, shopperCurrency: currency } = row;
  const isConverted = amount !== null && currency !== null && currency !== row.currency;
  const ours = ourSide(record);
  const theirs = { ...providerSide(row), ...(isConverted && { amount, currency }) };
  const agrees = ours.amount === theirs.amount && ours.currency === theirs.currency;
  return { ours, theirs, agrees, sha256: hash('sha256', JSON.stringify([ours, theirs])) };
}

/** `seen` is the preview's `sha256`. Sides that differ are not linked without it. */
export function requireSeen({ ours, theirs, agrees, sha256 }: LinkPreviewDto, seen?: string): void {
  if (seen === sha256 || (seen === undefined && agrees)) return;
  const sides = [ours, theirs]
    .map(({ id, amount, currency }) => `${id} is ${formatMoney(amount, currency)}`)
    .join(', and ');
  if (seen !== undefined) throw new CodedError('changed_since_seen', `Now ${sides}`);
  const detail = `${sides}. To link them all the same, send the sha256 of the link's preview`;
  throw new CodedError('action_not_allowed', detail);
}
