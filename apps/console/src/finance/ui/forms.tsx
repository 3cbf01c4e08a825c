import { type ReactNode, type SubmitEvent, useEffect, useId, useState } from 'react';
import { useAction } from '../api/queries.js';
import { useSession } from '../shell/session.js';
import { Failure } from './states.js';

export function textOf(form: FormData, name: string): string {
  const value = form.get(name);
  return typeof value === 'string' ? value.trim() : '';
}

/** Hides its children from auditors, whom the server would refuse. */
export function ForFinance({ children }: { children: ReactNode }): ReactNode {
  return useSession().role === 'finance' && children;
}

interface FieldProps {
  label: string;
  hint?: string;
  children: (props: { id: string; 'aria-describedby': string | undefined }) => ReactNode;
}

export function Field({ label, hint, children }: FieldProps): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, 'aria-describedby': hint && `${id}-hint` })}
      {hint && (
        <p id={`${id}-hint`} className="soft small">
          {hint}
        </p>
      )}
    </div>
  );
}

interface ChoiceProps {
  label: string;
  value: string;
  /** Each value's name. */
  options: Record<string, string>;
  onChange: (value: string) => void;
}

export function Choice({ label, value, options, onChange }: ChoiceProps): ReactNode {
  const id = useId();
  return (
    <div className="choice">
      <label htmlFor={id}>{label}</label>
      <select id={id} value={value} onChange={({ target }) => onChange(target.value)}>
        {Object.entries(options).map(([option, name]) => (
          <option key={option} value={option}>
            {name}
          </option>
        ))}
      </select>
    </div>
  );
}

export function Tabs({ label, value, options, onChange }: ChoiceProps): ReactNode {
  return (
    <div className="tabs" role="group" aria-label={label}>
      {Object.entries(options).map(([option, name]) => (
        <button key={option} aria-pressed={option === value} onClick={() => onChange(option)}>
          {name}
        </button>
      ))}
    </div>
  );
}

interface ActionProps<Answer> {
  /** On the button that opens the dialog. */
  label: string;
  title: string;
  /** On the button that does it. */
  confirm: string;
  primary?: boolean;
  disabled?: boolean;
  act: (form: FormData) => Promise<Answer>;
  onDone?: (answer: Answer) => void;
  children: ReactNode;
}

/** A button for finance that asks before it acts. A refusal leaves the form as it was filled. */
export function ActionDialog<Answer>(props: ActionProps<Answer>): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const { label, primary, disabled } = props;
  return (
    <ForFinance>
      <button
        className={primary ? 'primary' : ''}
        disabled={disabled}
        onClick={() => setOpen(true)}
      >
        {label}
      </button>
      {isOpen && <OpenDialog {...props} onClose={() => setOpen(false)} />}
    </ForFinance>
  );
}

function OpenDialog<Answer>(props: ActionProps<Answer> & { onClose: () => void }): ReactNode {
  const { title, confirm, act, onDone, onClose, children } = props;
  const titleId = useId();
  const [dialog, setDialog] = useState<HTMLDialogElement | null>(null);
  useEffect(() => dialog?.showModal(), [dialog]);
  const { mutate, error, isPending } = useAction(act, (answer) => {
    dialog?.close();
    onDone?.(answer);
  });
  const submit = (event: SubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    mutate(new FormData(event.currentTarget));
  };
  return (
    <dialog ref={setDialog} aria-labelledby={titleId} onClose={onClose}>
      <form className="stack" onSubmit={submit}>
        <h2 id={titleId}>{title}</h2>
        {children}
        <Failure title="That did not work" error={error} />
        <div className="row end">
          <button type="button" onClick={() => dialog?.close()}>
            Cancel
          </button>
          <button className="primary" disabled={isPending}>
            {isPending ? 'Working…' : confirm}
          </button>
        </div>
      </form>
    </dialog>
  );
}
