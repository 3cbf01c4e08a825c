import { setTimeout as sleep } from 'node:timers/promises';
import type { HoldSpec } from '../faults/call.barriers.js';
import type { Call } from '../faults/call.names.js';
import type { Fault } from '../faults/fault.rules.js';
import { runDueTasks, unlessRefused } from '../payments/task.runner.js';
import type { Sandbox } from './account.sandbox.js';
import {
  type Answer,
  networkAnswer,
  rateLimited,
  refusal,
  refusalBy,
  SERVER_ERROR,
} from './api.answer.js';
import { missingPermission } from './key.permissions.js';

type Work = () => object;

/** Checks a call's parameters, and returns its work. */
export type Validate = () => Work;

async function pause(sandbox: Sandbox, at: HoldSpec['at'], call: Call): Promise<void> {
  const fault = sandbox.faults.strike(at, call);
  if (fault) await sleep(fault.delayMs, undefined, { signal: sandbox.closing });
  await sandbox.barriers.pass(at, call);
}

function perform({ account }: Sandbox, call: Call, work: Work): object {
  runDueTasks(account);
  const outside = account.request;
  account.request = { id: call.requestId, idempotency_key: call.idempotencyKey };
  try {
    return work();
  } finally {
    account.request = outside;
  }
}

function leaveForLater(sandbox: Sandbox, work: Work, delayMs: number | undefined): void {
  const { unfinishedWork } = sandbox.faults;
  const finish = () => {
    if (unfinishedWork.delete(finish) && !sandbox.closing.aborted) unlessRefused(work);
  };
  unfinishedWork.add(finish);
  if (delayMs !== undefined) setTimeout(finish, delayMs).unref();
}

function decide(sandbox: Sandbox, call: Call, validated: Work): Answer {
  const work = () => perform(sandbox, call, validated);
  const fault = sandbox.faults.strike('work', call);
  if (fault?.kind === 'refuse') return refusalBy(fault, 'The request was refused.', 400);
  if (fault?.kind === 'error_after_work') unlessRefused(work);
  if (fault?.kind === 'error_then_work') leaveForLater(sandbox, work, fault.delayMs);
  if (fault) return SERVER_ERROR;
  try {
    return { status: 200, body: work() };
  } catch (error) {
    return refusal(error);
  }
}

/** Whatever is thrown from here came before the work began, and is not stored under the key. */
async function answerOnce(sandbox: Sandbox, call: Call, validate: Validate): Promise<Answer> {
  const { keys, webhooks } = sandbox;
  const replay = keys.replay(call);
  call.replayed = replay !== undefined;
  if (replay) return replay;

  const work = validate();
  keys.take(call);
  await pause(sandbox, 'running', call);
  keys.release(call);
  const [answer, delivered] = webhooks.watch(() => decide(sandbox, call, work));
  keys.store(call, answer);
  await delivered;
  return answer;
}

function obstacleAnswer({ account }: Sandbox, call: Call, fault: Fault): Answer | null {
  if (fault.kind !== 'forbidden') return networkAnswer(fault);
  return refusalBy(fault, missingPermission(account.id, call.name), 403);
}

function turnAway(call: Call, answer: Answer | null): Answer | null {
  call.status = answer?.status ?? null;
  return answer;
}

/**
 * Takes a call from arrival to answer; null means that the connection is to be cut. Nothing here
 * looks at the socket: as at Stripe, a call goes on after its caller has gone.
 */
export async function runCall(
  sandbox: Sandbox,
  call: Call,
  validate: Validate,
  fromBrowser: boolean,
): Promise<Answer | null> {
  const { faults, calls, barriers } = sandbox;
  calls.add(call);
  const obstacle = faults.strike('arrival', call);
  if (obstacle) return turnAway(call, obstacleAnswer(sandbox, call, obstacle));
  const limits = fromBrowser ? undefined : sandbox.limits;
  const exceeded = limits?.enter(call.name);
  if (exceeded) return turnAway(call, rateLimited(exceeded));
  try {
    await pause(sandbox, 'request', call);
    const answer = await answerOnce(sandbox, call, validate).catch(refusal);
    call.status = answer.status;
    const { id } = answer.body as { id?: string };
    if (id && !call.objectIds.includes(id)) call.objectIds.push(id);
    await pause(sandbox, 'reply', call);
    const loss = faults.strike('departure', call);
    return loss ? networkAnswer(loss) : answer;
  } catch (error) {
    if (sandbox.closing.aborted) return null;
    throw error;
  } finally {
    limits?.leave();
    barriers.finish(call);
  }
}
