import type { StaffRole } from './api-key.entity.js';
import type { CheckoutToken } from './checkout-token.entity.js';
import type { Tenant } from '../tenants/tenant.entity.js';

export interface MerchantCaller {
  role: 'merchant';
  tenant: Tenant;
}

export interface CheckoutCaller {
  role: 'checkout';
  tenant: Tenant;
  token: CheckoutToken;
}

export interface StaffCaller {
  role: StaffRole;
  keyId: string;
  name: string;
}

export type TenantCaller = MerchantCaller | CheckoutCaller;
export type Caller = TenantCaller | StaffCaller;
