// From DSH 0.2 on, a session can move to another folder, and DSH checks that folder before every
// tool. The stored folder is always spelled through the anchor, so that it still names its machine
// wherever DSH passes it on: to the sandbox's policy, to subagents and to the page.

import type { Context } from '@deepseek-ai/cordis'
import type { Agent } from '@deepseek-ai/dsh-agent'
import { directoryAccesses, remoteSessionOf, type DirectoryAccess, type RemoteSession } from './caller.js'
import { anchors } from './runtime.js'

export const DIRECTORY_CONTEXT = 'working-directory:current'

declare module '@deepseek-ai/cordis' {
  interface Context {
    workingDirectory: { get(session: Agent['session']): string }
  }
  interface Events {
    /** A null path asks whether the current folder is still there. */
    'working-directory/access'(request: { agent: Agent; path: string | null }, next: () => Promise<string>): Promise<string>
  }
}

/** The folder in which a remote session works, as DSH holds it and as the machine names it. */
export function workingDirectoryOf(ctx: Context, source: Agent['session'], session: RemoteSession): { dir: string; path: string } {
  const dir = ctx.get('workingDirectory')?.get(source) ?? session.dir
  return { dir, path: anchors.locate(dir)?.path ?? dir }
}

export function followWorkingDirectory(ctx: Context): void {
  ctx.on('working-directory/access', ({ agent, path }, next) => {
    if (!remoteSessionOf(agent.session)) return next()
    // The notice of a move may start a turn, which must not pass for part of the move.
    const holder: { current?: DirectoryAccess } = { current: { agent, moving: path !== null } }
    return directoryAccesses.run(holder, next).finally(() => (holder.current = undefined))
  })

  // DSH writes this context anew just before each request, so only one of the agent's own can replace it.
  ctx.on('agent/created', ({ agent }) => {
    const session = remoteSessionOf(agent.session)
    if (!session || !ctx.get('workingDirectory')) return
    const text = (): string => `Current working directory: ${JSON.stringify(workingDirectoryOf(ctx, agent.session, session).path)}.`
    const context = { name: DIRECTORY_CONTEXT, order: 100, required: true, interpolate: false, text }
    agent.ctx.inject(['systemPrompt'], ({ systemPrompt }) => void systemPrompt.context(context))
  })
}
