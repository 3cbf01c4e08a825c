import { createRoot } from 'react-dom/client';
import { Demo } from './demo.js';
import { openOrder } from './shop.js';

const root = createRoot(document.getElementById('root') as HTMLElement);

openOrder(new URLSearchParams(location.search).get('order')).then(
  (order) => {
    // This also drops the client secret that a bank adds to the address on the way back.
    history.replaceState(null, '', `?order=${order.reference}`);
    root.render(<Demo order={order} />);
  },
  (error: Error) =>
    root.render(
      <p className="page" role="alert">
        The order could not be opened: {error.message}. <a href="./">Start a new order</a>
      </p>,
    ),
);
