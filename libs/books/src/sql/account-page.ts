import type { PageRequest } from '#core';

export interface AccountPage extends PageRequest {
  account: string;
}
