import { CircleCheck, CircleX, Clock, ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Payment } from '#client';
import { priceOf } from './shop.js';
import type { PaymentControls } from './use-payment.js';

const ICONS = { good: CircleCheck, bad: CircleX, warn: Clock, accent: ShieldCheck };

const NEW_ORDER = (
  <a className="button" href="./">
    Start a new order
  </a>
);

/** One screen for each outcome. The compiler refuses a missing one. */
export function OutcomeNotice({ standing, check }: Omit<PaymentControls, 'pay'>): ReactNode {
  switch (standing.outcome) {
    case 'unpaid':
    case 'checking':
    case 'paying':
      return null;
    case 'paid':
      return notice(
        'good',
        'Paid',
        `${priceOf(standing.payment)}, taken once. Try another mishap on a new order.`,
        NEW_ORDER,
      );
    case 'authorized':
    case 'processing':
      return notice('good', 'Order placed', 'The payment will be completed later.', NEW_ORDER);
    case 'declined':
      return notice('bad', 'Declined', `${reasonOf(standing.payment)} Try another card.`);
    case 'needs_method':
      return notice('bad', 'Not confirmed', `${reasonOf(standing.payment)} Try again.`);
    case 'needs_action':
      return notice(
        'accent',
        'Your bank wants to check',
        'Nothing is charged until you confirm. You can also pay with another card.',
        <a className="button" href={challengeOf(standing.payment)}>
          Continue to your bank
        </a>,
      );
    case 'unknown':
      return notice(
        'warn',
        'Still confirming',
        'We have not heard yet. Whatever you do here, the order is charged at most once.',
        <button className="button" onClick={check}>
          Check again
        </button>,
      );
    case 'refused':
      return notice('bad', 'Not accepted', standing.problem.detail, NEW_ORDER);
  }
}

function notice(
  tone: keyof typeof ICONS,
  title: string,
  text: string,
  action?: ReactNode,
): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div className={`notice ${tone}`} ref={bringIntoView}>
      <Icon aria-hidden />
      <h3>{title}</h3>
      <p>{text}</p>
      {action}
    </div>
  );
}

/** On a phone the Pay button is a screen below the notice. */
function bringIntoView(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'nearest' });
}

function reasonOf({ failure }: Payment): string {
  return failure?.message ?? 'Nothing was charged.';
}

/** A real checkout hands the client secret to Stripe.js instead, which the simulator lacks. */
function challengeOf({ next_action }: Payment): string | undefined {
  return (next_action?.redirect_to_url as { url: string } | undefined)?.url;
}
