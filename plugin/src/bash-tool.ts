// On Windows, DSH gives its agents PowerShell and no bash. A remote session needs the opposite.

import type { Context } from '@deepseek-ai/cordis'
import * as bashTool from '@deepseek-ai/dsh-tool-bash'
import { remoteSessionOf } from './caller.js'

const PWSH_ADVICE = 'tool:pwsh'

export function giveBashToRemoteSessions(ctx: Context): void {
  ctx.on('agent/created', ({ agent }) => {
    const tools = agent.ctx.get('tools')
    if (!remoteSessionOf(agent.session) || !tools?.get('pwsh', agent)) return
    if (!tools.get('bash', agent)) agent.ctx.plugin(bashTool, {})
    tools.restrict({ deny: ['pwsh'] })
    // An agent's own section shadows the shared one, and an empty one is dropped.
    agent.ctx.get('systemPrompt')?.section({ name: PWSH_ADVICE, order: 0, text: '' })
  })
}
