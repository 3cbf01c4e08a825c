import { type ReactNode, type SubmitEvent, useEffect, useId, useRef, useState } from 'react';
import { ApiError } from '../api/client.js';
import { useAction } from '../api/queries.js';
import { ForFinance } from './forms.js';
import { Failure, Notice } from './states.js';

export interface ActionProps<Answer> {
  /** On the button that opens the dialog. */
  label: string;
  title: string;
  /** On the button that does it. */
  confirm: string;
  primary?: boolean;
  disabled?: boolean;
  /** Hides the button. An open dialog stays, so that what was typed in it is not lost. */
  hidden?: boolean;
  /** The form cannot be sent as it stands. */
  blocked?: boolean;
  /** `signal` is aborted when the dialog closes. */
  act: (form: FormData, signal: AbortSignal) => Promise<Answer>;
  onOpen?: () => void;
  onDone?: (answer: Answer) => void;
  /** The server answered 409, and the screen has been read again. */
  onConflict?: (error: ApiError) => void;
  children: ReactNode;
}

/** A button for finance that asks before it acts. A refusal leaves the form as it was filled. */
export function ActionDialog<Answer>(props: ActionProps<Answer>): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const { label, primary, disabled, hidden, onOpen } = props;
  const open = (): void => {
    onOpen?.();
    setOpen(true);
  };
  return (
    <ForFinance>
      {!hidden && (
        <button className={primary ? 'primary' : ''} disabled={disabled} onClick={open}>
          {label}
        </button>
      )}
      {isOpen && <OpenDialog {...props} onClose={() => setOpen(false)} />}
    </ForFinance>
  );
}

/** A dialog can be taller than the window. */
function bringIntoView(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'center' });
}

function OpenDialog<Answer>(props: ActionProps<Answer> & { onClose: () => void }): ReactNode {
  const { title, confirm, hidden, disabled, blocked, act, onDone, onConflict, onClose, children } =
    props;
  const titleId = useId();
  const [dialog, setDialog] = useState<HTMLDialogElement | null>(null);
  useEffect(() => dialog?.showModal(), [dialog]);
  const request = useRef<AbortController>(null);
  useEffect(() => () => request.current?.abort(), []);
  const { mutate, error, isPending } = useAction(
    (input: Parameters<typeof act>) => act(...input),
    (answer) => {
      dialog?.close();
      onDone?.(answer);
    },
  );
  const onError = (refusal: Error): void => {
    if (refusal instanceof ApiError && refusal.status === 409) onConflict?.(refusal);
  };
  const submit = (event: SubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    request.current = new AbortController();
    mutate([new FormData(event.currentTarget), request.current.signal], { onError });
  };
  const conflict = error instanceof ApiError && error.status === 409 ? error : null;
  const isOver = conflict !== null && (hidden === true || disabled === true);
  const isStale = isOver || conflict?.code === 'changed_since_seen';
  return (
    <dialog ref={setDialog} aria-labelledby={titleId} onClose={onClose}>
      <form className="stack" onSubmit={submit}>
        <h2 id={titleId}>{title}</h2>
        {isStale && (
          <div ref={bringIntoView}>
            <Notice tone="bad" title="This changed after you saw it" role="alert">
              {isOver
                ? 'It can no longer be done. Cancel to see how it stands now.'
                : 'Nothing was done. Check the new figures before you try again.'}
            </Notice>
          </div>
        )}
        {children}
        {error && !isStale && (
          <div ref={bringIntoView}>
            <Failure title="That did not work" error={error} />
          </div>
        )}
        <div className="row end">
          <button type="button" onClick={() => dialog?.close()}>
            Cancel
          </button>
          <button className="primary" disabled={isPending || isOver || blocked}>
            {isPending ? 'Working…' : confirm}
          </button>
        </div>
      </form>
    </dialog>
  );
}
