// Generated from the OpenAPI document by `npm run generate:types`. Do not edit.
export interface paths {
    "/health/live": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Whether the process is up */
        get: operations["Health_live"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/health/ready": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Whether it can take requests */
        get: operations["Health_ready"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/metrics": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Prometheus metrics
         * @description Send `Authorization: Bearer` with the value of `METRICS_TOKEN`.
         */
        get: operations["Metrics_scrape"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/payments": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List payments, newest first */
        get: operations["Payments_list"];
        put?: never;
        /**
         * Take a payment
         * @description With a checkout token, send only `payment_method` or `confirmation_token`.
         */
        post: operations["Payments_pay"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/payments/{id}/capture": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Capture an authorised payment */
        post: operations["Payments_capture"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/payments/{id}/cancel": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Cancel a payment that has not been paid */
        post: operations["Payments_cancel"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/payments/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Read a payment
         * @description While the shopper must act, this asks Stripe, at most once a second.
         */
        get: operations["Payments_get"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/payments/{id}/history": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List a payment's steps, oldest first */
        get: operations["Payments_history"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/payments/{id}/disputes": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List a payment's disputes */
        get: operations["Payments_disputes"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/payments/{id}/refunds": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List a payment's refunds, newest first */
        get: operations["Refunds_list"];
        put?: never;
        /** Refund all or part of a payment */
        post: operations["Refunds_refund"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/refunds/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read a refund */
        get: operations["Refunds_get"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/checkout-tokens": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Make a token for one order's browser
         * @description It fixes every field of the payment, and revokes any earlier one for the order.
         */
        post: operations["CheckoutTokens_mint"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/events": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read the event feed, oldest first */
        get: operations["Events_list"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/webhooks/stripe": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Take an event from Stripe */
        post: operations["StripeWebhooks_receive"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/webhooks/stripe/{account}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Take an event from Stripe */
        post: operations["StripeWebhooks_receive_1"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        Health: {
            /** @enum {string} */
            status: "ok";
        };
        Failure: {
            /** @example card_declined */
            code: string;
            /** @example insufficient_funds */
            decline_code: string | null;
            message: string;
        };
        Payment: {
            id: string;
            /** @enum {string} */
            object: "payment";
            /**
             * @description `pending` means not known yet. Only `succeeded`, `failed` and `canceled` are final.
             * @enum {string}
             */
            status: "pending" | "requires_payment_method" | "requires_action" | "processing" | "requires_capture" | "succeeded" | "failed" | "canceled";
            /**
             * @description In Stripe's minor unit.
             * @example 1999
             */
            amount: number;
            amount_captured: number;
            amount_refunded: number;
            /** @description What is left after refunds, unfinished ones included. */
            amount_refundable: number;
            /** @example usd */
            currency: string;
            reference: string | null;
            /** @enum {string} */
            capture_method: "automatic" | "manual";
            /** @description The PaymentIntent. */
            provider_id: string | null;
            customer: string | null;
            payment_method: string | null;
            description: string | null;
            metadata: {
                [key: string]: string;
            };
            failure: components["schemas"]["Failure"] | null;
            cancellation_reason: string | null;
            /**
             * @description Asked for, with its outcome not known yet.
             * @enum {string|null}
             */
            open_operation: "capture" | "cancel" | null;
            dispute_status: string | null;
            /** Format: date-time */
            created_at: string;
            /**
             * Format: date-time
             * @description When it is cancelled if the shopper has not acted.
             */
            expires_at?: string;
            /** @description For Stripe.js, while the shopper must act. Never in a list. Do not store it. */
            client_secret?: string | null;
            /** @description The PaymentIntent's own, in `requires_action`. */
            next_action?: {
                [key: string]: unknown;
            } | null;
        };
        AddressFields: {
            line1?: string;
            line2?: string;
            city?: string;
            state?: string;
            postal_code?: string;
            country?: string;
        };
        ShippingFields: {
            name: string;
            address: components["schemas"]["AddressFields"];
            carrier?: string;
            phone?: string;
            tracking_number?: string;
        };
        PaymentRequest: {
            /**
             * @description `manual` authorises now and leaves the capture to you.
             * @enum {string}
             */
            capture_method?: "automatic" | "manual";
            /**
             * @description The Stripe customer that owns, or will own, the card.
             * @example cus_123
             */
            customer?: string;
            /**
             * @description Saves the card to the customer.
             * @enum {string}
             */
            setup_future_usage?: "on_session" | "off_session";
            allowed_payment_method_types?: string[];
            description?: string;
            receipt_email?: string;
            shipping?: components["schemas"]["ShippingFields"];
            statement_descriptor_suffix?: string;
            metadata?: {
                [key: string]: string;
            };
            /** @description Where the shopper's bank sends them back. Methods that redirect need it. */
            return_url?: string;
            /**
             * @description In Stripe's minor unit. Required, unless a checkout token fixes it.
             * @example 1999
             */
            amount?: number;
            /**
             * @description Required, unless a checkout token fixes it.
             * @example usd
             */
            currency?: string;
            /** @description Your id for the order. An order has one live payment at a time. */
            reference?: string;
            /**
             * @description With neither this nor a token, the browser confirms.
             * @example pm_card_visa
             */
            payment_method?: string;
            /**
             * @description From Stripe's Payment Element.
             * @example ctoken_123
             */
            confirmation_token?: string;
            /** @description The shopper is not there to authenticate. */
            off_session?: boolean;
        };
        CaptureRequest: {
            /** @description All of it, if absent. The rest is released. */
            amount?: number;
        };
        CancelRequest: Record<string, never>;
        HistoryLine: {
            id: string;
            operation_id: string | null;
            /** @enum {string} */
            actor: "request" | "webhook" | "reconciler" | "finance" | "recovery";
            /** @example confirm */
            step: string;
            /** @enum {string} */
            result: "ok" | "refused" | "not_run" | "unknown";
            detail: string | null;
            provider_request_id: string | null;
            /**
             * @description The payment's, after this step.
             * @enum {string}
             */
            status: "pending" | "requires_payment_method" | "requires_action" | "processing" | "requires_capture" | "succeeded" | "failed" | "canceled";
            /** Format: date-time */
            created_at: string;
        };
        Dispute: {
            id: string;
            /** @enum {string} */
            object: "dispute";
            payment_id: string;
            /**
             * @description Stripe's own.
             * @example needs_response
             */
            status: string;
            reason: string;
            /**
             * @description In Stripe's minor unit.
             * @example 1999
             */
            amount: number;
            /** @example usd */
            currency: string;
            funds_withdrawn: boolean;
            funds_reinstated: boolean;
            /** Format: date-time */
            created_at: string;
        };
        Refund: {
            id: string;
            /** @enum {string} */
            object: "refund";
            payment_id: string;
            /**
             * @description `pending` means not known yet. A refund that succeeded can still fail.
             * @enum {string}
             */
            status: "pending" | "processing" | "succeeded" | "failed";
            /**
             * @description In Stripe's minor unit.
             * @example 1999
             */
            amount: number;
            /** @example usd */
            currency: string;
            reason: string | null;
            provider_id: string | null;
            /**
             * @description `provider` if it was made at Stripe.
             * @enum {string}
             */
            origin: "api" | "provider";
            failure: components["schemas"]["Failure"] | null;
            /** @description Stripe left it unexplained, and finance has been told. */
            flagged: boolean;
            /** Format: date-time */
            created_at: string;
        };
        RefundRequest: {
            /** @description All that is left, if absent. */
            amount?: number;
            /** @enum {string} */
            reason?: "duplicate" | "fraudulent" | "requested_by_customer";
        };
        CheckoutToken: {
            /** @description Shown once. The browser sends it as its bearer token. */
            token: string;
            /** Format: date-time */
            expires_at: string;
        };
        CheckoutTokenRequest: {
            /**
             * @description `manual` authorises now and leaves the capture to you.
             * @enum {string}
             */
            capture_method?: "automatic" | "manual";
            /**
             * @description The Stripe customer that owns, or will own, the card.
             * @example cus_123
             */
            customer?: string;
            /**
             * @description Saves the card to the customer.
             * @enum {string}
             */
            setup_future_usage?: "on_session" | "off_session";
            allowed_payment_method_types?: string[];
            description?: string;
            receipt_email?: string;
            shipping?: components["schemas"]["ShippingFields"];
            statement_descriptor_suffix?: string;
            metadata?: {
                [key: string]: string;
            };
            /** @description Where the shopper's bank sends them back. Methods that redirect need it. */
            return_url?: string;
            /** @description The one order that the token can pay for. */
            reference: string;
            /** @example 1999 */
            amount: number;
            /** @example usd */
            currency: string;
        };
        Event: {
            id: string;
            /**
             * @description `payment.<status>`, `refund.<status>` or `dispute.<change>`.
             * @example payment.succeeded
             */
            type: string;
            /** Format: date-time */
            created_at: string;
            /** @description The object as it stood after the change. */
            data: components["schemas"]["Payment"] | components["schemas"]["Refund"] | components["schemas"]["Dispute"];
        };
        Receipt: {
            received: boolean;
        };
        Mistake: {
            field: string;
            message: string;
        };
        Problem: {
            type: string;
            title: string;
            status: number;
            /** @description The cause, for people. Its wording can change. */
            detail: string;
            /** @enum {string} */
            code: "invalid_request" | "idempotency_key_missing" | "idempotency_key_invalid" | "signature_invalid" | "unauthenticated" | "payment_failed" | "capture_failed" | "cancel_failed" | "refund_failed" | "forbidden" | "attempts_exhausted" | "not_found" | "idempotency_key_reused" | "reference_in_use" | "payment_not_capturable" | "payment_not_cancelable" | "payment_not_refundable" | "amount_exceeds_capturable" | "amount_exceeds_refundable" | "refund_not_stuck" | "operation_in_progress" | "body_too_large" | "unsupported_media_type" | "too_many_requests" | "internal_error" | "database_unavailable" | "provider_unavailable" | "reference_closing" | "webhooks_not_configured";
            /**
             * @description `same_key`: repeat the request as it was. `new_key`: it did not happen; you may start afresh. `never`: repeating it will not help.
             * @enum {string}
             */
            retry: "same_key" | "new_key" | "never";
            errors?: components["schemas"]["Mistake"][];
            payment?: components["schemas"]["Payment"];
            refund?: components["schemas"]["Refund"];
            amount_capturable?: number;
            amount_refundable?: number;
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export interface operations {
    Health_live: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Health"];
                };
            };
        };
    };
    Health_ready: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Health"];
                };
            };
        };
    };
    Metrics_scrape: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/plain": string;
                };
            };
        };
    };
    Payments_list: {
        parameters: {
            query?: {
                limit?: number;
                /** @description The id of the last item of the page before. */
                starting_after?: string;
                reference?: string;
                idempotency_key?: string;
                provider_id?: string;
                status?: "pending" | "requires_payment_method" | "requires_action" | "processing" | "requires_capture" | "succeeded" | "failed" | "canceled";
                /** @description Created at or after. */
                created_gte?: string;
                /** @description Created before. */
                created_lt?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        data: components["schemas"]["Payment"][];
                        has_more: boolean;
                    };
                };
            };
        };
    };
    Payments_pay: {
        parameters: {
            query?: never;
            header: {
                /** @description One key for each intention, repeated on every retry. */
                "Idempotency-Key": string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "amount": 1999,
                 *       "currency": "usd",
                 *       "payment_method": "pm_card_visa"
                 *     }
                 */
                "application/json": components["schemas"]["PaymentRequest"];
            };
        };
        responses: {
            /** @description Paid, authorised, or waiting on the shopper or the bank: see `status`. */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Payment"];
                };
            };
            /** @description Not known yet. Repeat the request under the same key for its outcome. */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Payment"];
                };
            };
        };
    };
    Payments_capture: {
        parameters: {
            query?: never;
            header: {
                /** @description One key for each intention, repeated on every retry. */
                "Idempotency-Key": string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "amount": 1500
                 *     }
                 */
                "application/json": components["schemas"]["CaptureRequest"];
            };
        };
        responses: {
            /** @description Captured. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Payment"];
                };
            };
            /** @description The capture waits on the bank. */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Payment"];
                };
            };
            /** @description Not known yet. Repeat the request under the same key for its outcome. */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Payment"];
                };
            };
        };
    };
    Payments_cancel: {
        parameters: {
            query?: never;
            header: {
                /** @description One key for each intention, repeated on every retry. */
                "Idempotency-Key": string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["CancelRequest"];
            };
        };
        responses: {
            /** @description Cancelled. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Payment"];
                };
            };
            /** @description Not known yet. Repeat the request under the same key for its outcome. */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Payment"];
                };
            };
        };
    };
    Payments_get: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Payment"];
                };
            };
        };
    };
    Payments_history: {
        parameters: {
            query?: {
                limit?: number;
                /** @description The id of the last item of the page before. */
                starting_after?: string;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        data: components["schemas"]["HistoryLine"][];
                        has_more: boolean;
                    };
                };
            };
        };
    };
    Payments_disputes: {
        parameters: {
            query?: {
                limit?: number;
                /** @description The id of the last item of the page before. */
                starting_after?: string;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        data: components["schemas"]["Dispute"][];
                        has_more: boolean;
                    };
                };
            };
        };
    };
    Refunds_list: {
        parameters: {
            query?: {
                limit?: number;
                /** @description The id of the last item of the page before. */
                starting_after?: string;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        data: components["schemas"]["Refund"][];
                        has_more: boolean;
                    };
                };
            };
        };
    };
    Refunds_refund: {
        parameters: {
            query?: never;
            header: {
                /** @description One key for each intention, repeated on every retry. */
                "Idempotency-Key": string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "amount": 500
                 *     }
                 */
                "application/json": components["schemas"]["RefundRequest"];
            };
        };
        responses: {
            /** @description Refunded, or waiting on the bank: see `status`. */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Refund"];
                };
            };
            /** @description Not known yet. Repeat the request under the same key for its outcome. */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Refund"];
                };
            };
        };
    };
    Refunds_get: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Refund"];
                };
            };
        };
    };
    CheckoutTokens_mint: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "reference": "order-1001",
                 *       "amount": 1999,
                 *       "currency": "usd"
                 *     }
                 */
                "application/json": components["schemas"]["CheckoutTokenRequest"];
            };
        };
        responses: {
            /** @description Done. */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CheckoutToken"];
                };
            };
        };
    };
    Events_list: {
        parameters: {
            query?: {
                limit?: number;
                /** @description The id of the last event that you handled. */
                after?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        data: components["schemas"]["Event"][];
                        has_more: boolean;
                    };
                };
            };
        };
    };
    StripeWebhooks_receive: {
        parameters: {
            query?: never;
            header: {
                "Stripe-Signature": string;
            };
            path?: never;
            cookie?: never;
        };
        /** @description A Stripe event, byte for byte. */
        requestBody: {
            content: {
                "application/json": {
                    [key: string]: unknown;
                };
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Receipt"];
                };
            };
        };
    };
    StripeWebhooks_receive_1: {
        parameters: {
            query?: never;
            header: {
                "Stripe-Signature": string;
            };
            path?: never;
            cookie?: never;
        };
        /** @description A Stripe event, byte for byte. */
        requestBody: {
            content: {
                "application/json": {
                    [key: string]: unknown;
                };
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Receipt"];
                };
            };
        };
    };
}
