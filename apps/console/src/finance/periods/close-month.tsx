import type { ReactNode } from 'react';
import { post } from '../api/client.js';
import { ActionDialog, Field, textOf } from '../ui/forms.js';
import { Notice } from '../ui/states.js';
import { Money, monthText, useAmountText, useDecimals } from '../ui/values.js';
import type { Period } from './periods.screen.js';

export function CloseMonth({ id, account, balances, blockers, opening_source }: Period): ReactNode {
  const decimalsOf = useDecimals();
  const close = (form: FormData): Promise<Period> => {
    const isEntered = balances.some(({ currency }) => textOf(form, currency));
    const openings = balances.map(({ currency, opening }) => {
      const text = textOf(form, currency);
      return [currency, text ? toMinorUnits(text, decimalsOf(currency)) : opening] as const;
    });
    return post(`periods/${id}/close`, {
      account,
      ...(isEntered && { opening_balances: Object.fromEntries(openings) }),
    });
  };
  return (
    <ActionDialog
      primary
      label="Close the month"
      title={`Close ${monthText(id)}`}
      confirm="Close for good"
      disabled={blockers.length > 0}
      act={close}
    >
      <p>
        Its figures are frozen and it cannot be opened again. Anything that arrives late goes into
        the next month.
      </p>
      {balances
        .filter(({ suspense }) => suspense !== 0)
        .map(({ suspense, currency }) => (
          <Unmatched key={currency} amount={suspense} currency={currency} />
        ))}
      {opening_source === 'known_rows' &&
        balances.map(({ currency, opening }) => (
          <OpeningField key={currency} {...{ opening, currency }} />
        ))}
      <label className="row">
        <input type="checkbox" required /> I have checked these figures
      </label>
    </ActionDialog>
  );
}

function Unmatched({ amount, currency }: { amount: number; currency: string }): ReactNode {
  return (
    <Notice
      tone="warn"
      title={
        <>
          <Money amount={amount} currency={currency} /> is not matched to our records
        </>
      }
    >
      The journal books it to suspense.
    </Notice>
  );
}

function OpeningField({ opening, currency }: { opening: number; currency: string }): ReactNode {
  const [decimalsOf, amountText] = [useDecimals(), useAmountText()];
  return (
    <Field
      label={`Opening balance in ${currency.toUpperCase()} (optional)`}
      hint={`This is the first month to close. If Stripe's balance began at other than ${amountText(opening, currency)}, enter it, with no thousands separator.`}
    >
      {(props) => (
        <input
          {...props}
          name={currency}
          inputMode="decimal"
          pattern={amountPattern(decimalsOf(currency))}
        />
      )}
    </Field>
  );
}

function amountPattern(decimals: number): string {
  return `-?\\d{1,12}${decimals > 0 ? `(\\.\\d{1,${decimals}})?` : ''}`;
}

function toMinorUnits(text: string, decimals: number): number {
  const [whole = '', fraction = ''] = text.split('.');
  return Number(whole + fraction.padEnd(decimals, '0'));
}
