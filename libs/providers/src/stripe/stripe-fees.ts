/** The reporting categories of fees that Stripe bills as rows of their own. */
export const FEE_CATEGORIES = ['fee', 'tax', 'network_cost'];
