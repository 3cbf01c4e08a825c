#!/usr/bin/env node
import { Command } from 'commander';
import { simulatorCommand } from './commands/simulator.command.js';

const program = new Command('payonce').description('Payments that move money once');

program.addCommand(simulatorCommand());

await program.parseAsync();
