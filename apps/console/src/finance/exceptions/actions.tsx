import type { ReactNode } from 'react';
import type { Schemas } from '#client';
import { post } from '../api/client.js';
import { useAction } from '../api/queries.js';
import { ActionDialog, Field, ForFinance, textOf } from '../ui/forms.js';
import { Card } from '../ui/page.js';
import { Failure, Notice } from '../ui/states.js';
import { Money } from '../ui/values.js';

type Exception = Schemas['Exception'];

export function Reason(): ReactNode {
  return (
    <Field label="Reason" hint="It stays in the trail for good, with your name.">
      {(props) => <textarea {...props} name="reason" rows={3} maxLength={500} required />}
    </Field>
  );
}

/** The advice, and the actions that the exception allows as it stands. */
export function NextStep({ exception }: { exception: Exception }): ReactNode {
  const { id, actions } = exception;
  const check = useAction(() => post<Exception>(`exceptions/${id}/check`));

  if (actions.length === 0) return null;
  return (
    <Card title="Next step" padded>
      <p>{exception.next_step}</p>
      <ForFinance>
        <div className="row">
          <button disabled={check.isPending} onClick={() => check.mutate()}>
            {check.isPending ? 'Checking…' : 'Check again'}
          </button>
          {actions.includes('link') && <LinkSides {...exception} />}
          {actions.includes('release') && <Release {...exception} />}
          {actions.includes('accept') && <Accept {...exception} />}
        </div>
      </ForFinance>
      <Failure title="It could not be checked" error={check.error} />
      {check.isSuccess && (
        <Notice tone="neutral" title="Checked with Stripe: it still stands" role="status" />
      )}
    </Card>
  );
}

function LinkSides({ id, kind }: Exception): ReactNode {
  return (
    <ActionDialog
      label="Link"
      title="Link the two sides"
      confirm="Link"
      act={submitter(id, 'link')}
    >
      <Field
        label={
          kind === 'missing_here'
            ? 'Id of our payment, refund or dispute'
            : "Id of Stripe's balance transaction"
        }
      >
        {(props) => <input {...props} name="to" required autoComplete="off" />}
      </Field>
      <Reason />
    </ActionDialog>
  );
}

function Release({ id, at_stake: amount, currency }: Exception): ReactNode {
  return (
    <ActionDialog
      label="Release"
      title="Release this refund as never sent"
      confirm="Release"
      act={submitter(id, 'release')}
    >
      <Notice tone="warn" title="Only on Stripe's word">
        If it lands after all and is sent again, the customer gets{' '}
        <Money {...{ amount, currency }} /> twice.
      </Notice>
      <Reason />
    </ActionDialog>
  );
}

function Accept({ id, at_stake: amount, currency }: Exception): ReactNode {
  return (
    <ActionDialog
      primary
      label="Accept"
      title="Accept this difference"
      confirm="Accept"
      act={submitter(id, 'accept')}
    >
      <p>
        It leaves the queue, with <Money {...{ amount, currency }} /> at stake. No money moves.
      </p>
      <Reason />
    </ActionDialog>
  );
}

function submitter(id: string, action: string): (form: FormData) => Promise<unknown> {
  return (form) =>
    post(`exceptions/${id}/${action}`, {
      reason: textOf(form, 'reason'),
      to: textOf(form, 'to') || undefined,
    });
}
