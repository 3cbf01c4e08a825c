import { Body, Controller, Post } from '@nestjs/common';
import { CheckoutTokens, type MerchantCaller } from '#access';
import { Allow, CurrentCaller } from '../http/access.decorators.js';
import { AmountField, TextField } from '../http/fields.js';
import { CurrencyField, MAX_REFERENCE_LENGTH, OrderFields } from '../payments/order.fields.js';
import { normalised } from '../payments/payment-terms.js';

export class CheckoutTokenRequest extends OrderFields {
  @TextField(MAX_REFERENCE_LENGTH, { description: 'The one order that the token can pay for.' })
  reference!: string;

  @AmountField({ example: 1999 }) amount!: number;

  @CurrencyField() currency!: string;
}

@Controller('checkout-tokens')
@Allow('merchant')
export class CheckoutTokensController {
  constructor(private readonly tokens: CheckoutTokens) {}

  @Post()
  async mint(
    @CurrentCaller() { tenant }: MerchantCaller,
    @Body() request: CheckoutTokenRequest,
  ): Promise<{ token: string; expires_at: string }> {
    const minted = await this.tokens.mint(tenant.id, request.reference, normalised(request));
    return { token: minted.secret, expires_at: minted.expiresAt.toISOString() };
  }
}
