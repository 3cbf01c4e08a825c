export { type Checkout, type CheckoutOptions, createCheckout, type Method } from './checkout.js';
export type { KeyStorage } from './orders/intention.js';
export { type Client, type ClientOptions, createClient, PayonceError } from './merchant.js';
export type * from './requests/results.js';
export type { operations as Operations } from './schema.generated.js';
export type { ConnectionOptions } from './requests/transport.js';
