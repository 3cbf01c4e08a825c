import type { CaseFile } from './case-file.js';

/** Each restore that lost a charge has raised an exception of its own. */
export function checkFinanceWasTold(file: CaseFile): void {
  const notices = [...file.facts.stored.restoreNotices];
  for (const [index, { untilMs, lostCharge }] of file.facts.restores.entries()) {
    if (!lostCharge) continue;
    const at = notices.findIndex((openedAt) => openedAt.getTime() > untilMs);
    if (at >= 0) notices.splice(at, 1);
    else file.report('unresolved', `restore ${index + 1}`, 'finance was not told');
  }
}
