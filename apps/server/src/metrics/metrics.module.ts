import { Module } from '@nestjs/common';
import { BacklogGauges } from './backlog.gauges.js';
import { MetricsController } from './metrics.controller.js';

@Module({ controllers: [MetricsController], providers: [BacklogGauges] })
export class MetricsModule {}
