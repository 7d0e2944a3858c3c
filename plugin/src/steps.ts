// Follows a remote agent's steps, so that each call can be told apart: a tool's own, or one of the
// probes that DSH makes between tools.

import type { Context } from '@deepseek-ai/cordis'
import type { FsTarget } from '@deepseek-ai/dsh-fs'
import type { ContentBlock } from '@deepseek-ai/dsh-llm'
import type { ToolExecution, ToolExecutionResult } from '@deepseek-ai/dsh-tools'
import { callerOf, remoteSessionOf, toolCalls, type Facts, type RemoteSession, type ToolCall } from './caller.js'
import { closeProbes, openProbes } from './probes.js'
import { service } from './runtime.js'
import { ToolTag } from './service.js'
import { followSkills } from './skills.js'
import { fileOf } from './target.js'

/** These run under a timer, which must not count the time to log in. */
const TIMED_TOOLS = new Set(['bash', 'glob', 'grep'])

const PRIVATE_FILE_SYSTEM =
  "this agent's preset has a file system of its own, which would act on this computer: use the standard preset in a remote workspace"

let stepCount = 0

async function prepare(session: RemoteSession, signal?: AbortSignal): Promise<void> {
  const { result } = await service.ask<Facts>('prepare', { workspace: session.dir, recheck: session.refused }, signal)
  session.refused = false
  session.facts = result
}

export function followSteps(ctx: Context): void {
  ctx.on('agent/created', ({ agent }) => {
    const session = remoteSessionOf(agent.session)
    // The first call that needs the machine reports a failure.
    if (session) session.opening = prepare(session).catch(() => {})
  })
  ctx.on('agent/disposed', ({ agent }) => {
    const session = remoteSessionOf(agent.session)
    if (session) service.notify('end-session', { session: session.id })
  })

  ctx.on(
    'tools/execute',
    (exec, next) => {
      const session = remoteSessionOf(exec.agent?.session)
      return session ? runTool(session, exec, next) : next()
    },
    { prepend: true },
  )
  const checkSkills = followSkills(ctx)
  ctx.on(
    'agent/pre-step',
    async ({ agent, signal }, next) => {
      const session = remoteSessionOf(agent.session)
      if (!session) return next()
      session.reads = undefined
      if (!session.probes) openProbes(session)
      return checkSkills(session, signal).then(next).finally(() => closeProbes(session))
    },
    { prepend: true },
  )
  ctx.on('session/event', (source, event) => {
    const session = remoteSessionOf(source)
    // DSH 0.2 starts to probe before the first step, as it writes the prompt.
    if (session && event.type === 'turn/start') openProbes(session)
    if (session && event.type === 'assistant/message') beginStep(session, event.data.message.content)
    if (session && event.type === 'turn/end') closeProbes(session)
  })

  ctx.on('fs/observed', ({ targetKey }, { kind }) => {
    callerOf(ctx).session?.seen[kind === 'present' ? 'add' : 'delete'](targetKey)
  })

  const refuseLocalSave = async <Guard>(target: FsTarget, _actor: unknown, next: () => Guard | Promise<Guard>): Promise<Guard> => {
    if (!fileOf(target) && callerOf(ctx).tool?.routed === false) throw new Error(PRIVATE_FILE_SYSTEM)
    return next()
  }
  ctx.on('fs/write-intent', refuseLocalSave, { prepend: true })
  ctx.on('fs/edit-intent', refuseLocalSave, { prepend: true })
}

function beginStep(session: RemoteSession, answer: readonly ContentBlock[]): void {
  const calls = answer.filter((block) => block.type === 'tool-call')
  session.step = ++stepCount
  session.reads = calls.every(({ name }) => name === 'read') ? new ToolTag(calls.length) : undefined
}

/** The editor stops before any file only for bad arguments or a cancel. */
function reachedFiles(exec: ToolExecution, result: ToolExecutionResult): boolean {
  if (!result.isError) return true
  const { message, info } = result.error
  return !exec.signal.aborted && info?.code !== 'INVALID_ARGS' && !/^Parameter `|^path must be|is not an absolute path/.test(message)
}

async function runTool(session: RemoteSession, exec: ToolExecution, next: () => Promise<ToolExecutionResult>): Promise<ToolExecutionResult> {
  // Another plugin may run a tool that the model did not ask for.
  if (exec.name !== 'read') session.reads = undefined
  const tool: ToolCall = { tag: session.reads ?? new ToolTag(), exec, ended: false, routed: false }
  closeProbes(session)
  try {
    if (TIMED_TOOLS.has(exec.name)) await prepare(session, exec.signal).catch((error: unknown) => (tool.failure = error))
    const result = await toolCalls.run(tool, next)
    if (exec.name === 'str_replace_editor' && !tool.routed && reachedFiles(exec, result)) throw new Error(PRIVATE_FILE_SYSTEM)
    return result
  } finally {
    tool.ended = true
    openProbes(session, tool.tag)
  }
}
