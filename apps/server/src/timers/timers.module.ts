import { Module } from '@nestjs/common';
import { ScheduleModule } from '@nestjs/schedule';
import { NotifyJob } from './notify.job.js';
import { Timers } from './timers.js';

@Module({ imports: [ScheduleModule.forRoot()], providers: [Timers, NotifyJob] })
export class TimersModule {}
