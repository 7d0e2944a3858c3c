// A subagent that is another program (Codex, Claude Code, an ACP agent, a second DSH) has tools of
// its own, which would find an empty anchor.

import type { Context } from '@deepseek-ai/cordis'
import type { SubagentProvider } from '@deepseek-ai/dsh-subagent'
import { remoteSessionOf } from './caller.js'

export function refuseOutsideSubagents(root: Context): void {
  root.inject(['subagents'], (ctx) => {
    const guard = (provider: SubagentProvider | undefined): void => {
      // DSH can limit the depth only of an agent in its own process.
      if (provider?.capabilities.depthLimit !== false) return
      const { start } = provider
      const refusal = `the "${provider.name}" subagent is a separate program, which cannot reach a remote workspace: use DSH's own subagent tool, or run that program on the machine with bash`
      ctx.effect(() => {
        provider.start = (request) => (remoteSessionOf(request.parent.session) ? Promise.reject(new Error(refusal)) : start.call(provider, request))
        return () => void (provider.start = start)
      })
    }
    for (const name of ctx.subagents.list()) guard(ctx.subagents.getProvider(name))
    ctx.on('subagent/provider-added', guard)
  })
}
