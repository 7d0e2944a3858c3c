// `ctx.workspaceChanges` of DSH 0.2: the list of files that a turn changed. DSH's own reads this
// computer's disk, so it runs here for local sessions only.

import { createRequire } from 'node:module'
import type { Context } from '@deepseek-ai/cordis'
import type { Session, SessionEvent } from '@deepseek-ai/dsh-session'
import { lineageOf, remoteSessionOf } from './caller.js'
import { ChangeLog, type Differ, type Limits } from './change-log.js'
import { whileListening } from './service.js'
import { workingDirectoryOf } from './working-directory.js'

const STOCK_PACKAGE = '@deepseek-ai/dsh-workspace-changes'

const READING_TOOLS = new Set(['read', 'read_image', 'glob', 'grep'])

interface WorkspaceChanges {
  summary(sessionId: string, seq: number): unknown
  diff(sessionId: string, seq: number, index: number, signal: AbortSignal): Promise<unknown>
}

interface StockPlugin {
  inject: string[]
  Config(given: unknown): Limits
  apply(ctx: Context, config: Limits): unknown
}

export const name = 'dshremote-changes'

export async function apply(root: Context, given: unknown): Promise<void> {
  // Only the web profile of DSH 0.2 has the row that we stand in for.
  const loader = root.get('loader') as { entries(): Iterable<{ options: { id: string } }> }
  if (![...loader.entries()].some(({ options }) => options.id === 'workspace-changes')) return
  const stock = (await import(STOCK_PACKAGE)) as StockPlugin
  // The line differ that it uses itself.
  const differ = createRequire(import.meta.resolve(STOCK_PACKAGE))('diff') as Differ
  const limits = stock.Config(given ?? {})
  root.inject(stock.inject, async (ctx) => {
    const logs = followRemoteTurns(ctx, differ, limits)
    const provide = (service: string, local: WorkspaceChanges): unknown =>
      ctx.provide(service, {
        ...local,
        summary: (id, seq) => (logs.has(id) ? logs.get(id)?.summary(seq) : local.summary(id, seq)),
        diff: async (id, seq, index, signal) => (logs.has(id) ? logs.get(id)?.diff(seq, index) : local.diff(id, seq, index, signal)),
      } satisfies WorkspaceChanges)
    // It records only the sessions whose events it has heard.
    const on = (event: string, listener: (session: Session, ...rest: unknown[]) => unknown, ...options: unknown[]): unknown => {
      const localOnly = (session: Session, ...rest: unknown[]): unknown => remoteSessionOf(session) ?? listener(session, ...rest)
      return Reflect.apply(ctx.on, ctx, [event, event === 'session/event' ? localOnly : listener, ...options])
    }
    await stock.apply(ctx.extend({ on, provide }), limits)
  })
}

function followRemoteTurns(ctx: Context, differ: Differ, limits: Limits): Map<string, ChangeLog> {
  const logs = new Map<string, ChangeLog>()
  ctx.on('session/event', (source: Session, event: SessionEvent) => {
    const session = remoteSessionOf(source)
    if (!session || source.header.origin === 'subagent') return
    if (event.type === 'turn/start') {
      const log = logs.get(session.id) ?? new ChangeLog(source, session, differ, limits)
      logs.set(session.id, log)
      const unconfined = ctx.get('sandboxPolicy')?.resolve({ session: source }).mode === 'danger-full-access'
      log.start(event.data.turn, workingDirectoryOf(ctx, source, session), unconfined ? 'danger-full-access' : 'read-only')
    }
    // A turn that was cancelled or failed has not said that it stops.
    if (event.type === 'turn/end') void logs.get(session.id)?.record()
  })
  ctx.on(
    'tools/execute',
    async ({ agent, name: tool, signal }, next) => {
      const log = agent && !READING_TOOLS.has(tool) ? logs.get(agent.session.header.id) : undefined
      if (!log) return next()
      const cancelled = Promise.withResolvers<void>()
      await whileListening(signal, cancelled.resolve, Promise.race([log.ready(), cancelled.promise]))
      return next().finally(() => log.mayHaveChanged())
    },
    { prepend: true },
  )
  ctx.on('agent/turn-stopping', async ({ agent }) => logs.get(agent.session.header.id)?.record())
  ctx.on('dshremote/saved', (agent, file, before) => {
    // A subagent's work is its parent's.
    for (const { header } of lineageOf(ctx, agent.session)) {
      logs.get(header.id)?.note(file, before)
      if (header.origin !== 'subagent') break
    }
  })
  ctx.on('session/disposed', (source) => void logs.delete(source.header.id))
  return logs
}
