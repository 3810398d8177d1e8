import type {Command} from 'commander';

export function addGitHubCommands(_program: Command): void {}
