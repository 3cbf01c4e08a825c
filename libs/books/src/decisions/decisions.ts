import { Injectable } from '@nestjs/common';
import { CodedError, existing } from '#core';
import { formatMoney } from '#providers';
import type { Exception } from '../exceptions/exception.entity.js';
import { ExceptionRegister } from '../exceptions/exception.register.js';
import { type DecidedRows, ExceptionRows } from './exception.rows.js';
import { type ExceptionAction, sha256Of } from '../exceptions/exception.dto.js';

/** Who decides, why, and the `sha256` of what they saw, if they sent one. */
export interface Decision {
  person: string;
  reason: string;
  sha256?: string;
}

export interface Allowed extends DecidedRows {
  exception: Exception;
}

/** The checks that come before every action on an exception. */
@Injectable()
export class Decisions {
  constructor(
    private readonly register: ExceptionRegister,
    private readonly rows: ExceptionRows,
  ) {}

  async allowing(action: ExceptionAction, id: string, seen?: string): Promise<Allowed> {
    const exception = existing(await this.register.exceptions.get(id), 'exception');
    const rows = await this.rows.of(exception);
    if (!rows.actions.includes(action)) {
      const detail = `${id} is ${exception.status}, and its actions are: ${rows.actions.join(', ') || 'none'}`;
      throw new CodedError('action_not_allowed', detail);
    }
    if (seen !== undefined && seen !== sha256Of(exception)) {
      const stake = formatMoney(exception.atStake, exception.currency);
      throw new CodedError(
        'changed_since_seen',
        `${id} has changed, and now has ${stake} at stake`,
      );
    }
    return { exception, ...rows };
  }
}
