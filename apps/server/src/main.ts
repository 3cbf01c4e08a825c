#!/usr/bin/env node
import { Command } from 'commander';

const program = new Command('payonce').description('Payments that move money once');

await program.parseAsync();
