import { Module } from '@nestjs/common';
import { ScheduleModule } from '@nestjs/schedule';
import { Timers } from './timers.js';

@Module({ imports: [ScheduleModule.forRoot()], providers: [Timers] })
export class TimersModule {}
