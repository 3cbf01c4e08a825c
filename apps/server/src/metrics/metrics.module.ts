import { Module } from '@nestjs/common';
import { BacklogGauges } from './backlog.gauges.js';
import { FinanceGauges } from './finance.gauges.js';
import { MetricsController } from './metrics.controller.js';

@Module({ controllers: [MetricsController], providers: [BacklogGauges, FinanceGauges] })
export class MetricsModule {}
