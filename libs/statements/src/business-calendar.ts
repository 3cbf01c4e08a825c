import { Injectable } from '@nestjs/common';
import { Settings } from '#core';
import { Calendar } from './calendar.js';

/** The days and months that the books are kept in. */
@Injectable()
export class BusinessCalendar extends Calendar {
  constructor(settings: Settings) {
    super(settings.businessTimezone);
  }
}
