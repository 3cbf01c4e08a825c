import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { PaymentsModule } from '#payments';
import { BooksModule } from '#books';
import { DailyVerdicts } from './daily-verdicts.js';
import { NotificationQueue } from './notification-queue.entity.js';
import { SentNotification } from './sent-notification.entity.js';
import { Notifier } from './notifier.js';
import { SlackWebhook } from './slack-webhook.js';
import { UrgentFindings } from './urgent-findings.js';

/** Messages to finance, through `NOTIFY_URL`. */
@Module({
  imports: [
    TypeOrmModule.forFeature([SentNotification, NotificationQueue]),
    PaymentsModule,
    BooksModule,
  ],
  providers: [Notifier, DailyVerdicts, UrgentFindings, SlackWebhook],
  exports: [Notifier],
})
export class NotificationsModule {}
