// The plugin's own row: the service's lifetime, and the hooks that the providers rely on.

import type { Context } from '@deepseek-ai/cordis'
import { giveBashToRemoteSessions } from './bash-tool.js'
import { configure, type Config } from './config.js'
import { findNestedInstructions } from './instructions.js'
import { describeMachines } from './machine-prompt.js'
import { hideAnchorsInMessages } from './messages.js'
import { followPictures } from './pictures.js'
import { hideAnchors } from './prompt.js'
import { service } from './runtime.js'
import { followSteps } from './steps.js'
import { refuseOutsideSubagents } from './subagents.js'
import { servePage } from './web.js'
import { followWorkingDirectory } from './working-directory.js'
import { describeLocalWsl } from './wsl-prompt.js'

export { Config } from './config.js'

export const name = 'dshremote'

export function apply(ctx: Context, config: Config): void {
  service.flags = configure(config)
  service.log = (line) => ctx.logger.warn('%s', line)
  ctx.effect(() => () => service.close(), 'dshremote service')
  followSteps(ctx)
  followWorkingDirectory(ctx)
  followPictures(ctx)
  refuseOutsideSubagents(ctx)
  hideAnchors(ctx)
  describeMachines(ctx)
  describeLocalWsl(ctx)
  giveBashToRemoteSessions(ctx)
  hideAnchorsInMessages(ctx)
  findNestedInstructions(ctx)
  servePage(ctx, config)
}
