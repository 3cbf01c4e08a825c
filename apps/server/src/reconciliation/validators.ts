import { applyDecorators } from '@nestjs/common';
import { ApiProperty } from '@nestjs/swagger';
import { Matches } from 'class-validator';
import { isDay } from '#books';
import { IsText, isText, Satisfies } from '../http/validators.js';

export const SHA256 = /^[0-9a-f]{64}$/;
export const CURRENCY = /^[a-z0-9_]{3,16}$/;

export const isMonth = (text: string): boolean => isDay(`${text}-01`);

export function IsTextMatching(
  maxLength: number,
  pattern: RegExp,
  name: string,
): PropertyDecorator {
  return applyDecorators(
    IsText(maxLength),
    Matches(pattern, { message: `$property must be ${name}` }),
  );
}

export const IsAccountName = (): PropertyDecorator =>
  IsTextMatching(40, /^[a-z0-9_]+$/, "an account's name");
export const IsId = (): PropertyDecorator => IsTextMatching(255, /^[\w-]+$/, 'an id');

export function IsDay(): PropertyDecorator {
  return applyDecorators(
    ApiProperty({ type: String, format: 'date' }),
    Satisfies((value) => isText(value, 10) && isDay(value), {
      message: '$property must be a day such as 2027-01-31',
    }),
  );
}

export function IsMonth(): PropertyDecorator {
  const message = '$property must be a month such as 2027-01';
  return applyDecorators(IsText(7), Satisfies(isMonth, { message }));
}

export function IsSha256(): PropertyDecorator {
  return applyDecorators(
    ApiProperty({ type: String, pattern: SHA256.source }),
    Matches(SHA256, {
      message:
        '$property must be a sha256 that you read, which is 64 lower-case hexadecimal digits',
    }),
  );
}
