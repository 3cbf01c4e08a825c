import { Injectable } from '@nestjs/common';
import { newId } from '#core';
import { Database, type Table, type Write } from '#db';
import { MerchantEvent, UNPLACED } from './event.entity.js';

export interface NewEvent {
  tenantId: string;
  paymentId: string;
  /** Orders a payment's events: each of its commits has the next version and at most one event. */
  paymentVersion: number;
  type: string;
  /** The object as JSON text. */
  data: string;
  createdAt: Date;
}

@Injectable()
export class Outbox {
  private readonly events: Table<MerchantEvent>;

  constructor(database: Database) {
    this.events = database.table(MerchantEvent);
  }

  /** The write that publishes an event, for the commit of the change that it reports. */
  publish(event: NewEvent): Write {
    return this.events.insert({ id: newId('evt'), position: UNPLACED, ...event });
  }
}
