// `ctx.shell`, for bash and for PowerShell hosts. Every way to run a command ends in one of three
// helpers that take its argv, so replacing that leaves timeouts, readers and denials to DSH.

import type { Context } from '@deepseek-ai/cordis'
import type { ShellExecSpec } from '@deepseek-ai/dsh-shell'
import { callerOf } from './caller.js'
import { localCommand, markRemote } from './marker.js'
import { anchors } from './runtime.js'

/** From DSH 0.2 on, a confined command comes as a function, which also notes how to tell a denial. */
type Argv = readonly string[] | ((signal: AbortSignal) => Promise<readonly string[]>)

/** Undefined means local. */
function remoteArgv(ctx: Context, { command, sandboxPolicy: policy }: ShellExecSpec, given: Argv): Argv | undefined {
  // The user's hooks run with no session's policy.
  if (policy?.sessionId === undefined) return undefined
  if (!anchors.locate(policy.workspaceRoot)) {
    if (callerOf(ctx).session?.id !== policy.sessionId) return undefined
    throw new Error("this remote session's working folder has been set to one on this computer, so the command was not run: start a new session")
  }
  const marked = markRemote(['bash', '-c', command], policy)
  return typeof given === 'function' ? (signal) => given(signal).then(() => marked) : marked
}

/** Gives a subclass of DSH's executor those of the helpers that its parent has. */
export function routeCommands(executor: { prototype: object }): void {
  const parent = Object.getPrototypeOf(executor.prototype) as Record<string, unknown>
  const helpers = ['runArgv', 'startArgv', 'executeArgv'].filter((name) => typeof parent[name] === 'function')
  if (helpers.length === 0) throw new Error('dshremote does not know how this version of DSH runs commands: upgrade dshremote')
  for (const name of helpers) {
    Reflect.set(executor.prototype, name, function (this: { ctx: Context }, spec: ShellExecSpec, argv: Argv, ...rest: unknown[]): unknown {
      const remote = remoteArgv(this.ctx, spec, argv)
      // Of the two executors, only the one for bash sets this.
      const routed = remote ? { ...spec, env: { TERM: 'dumb', ...spec.env } } : spec
      return localCommand.run(remote === undefined, () => Reflect.apply(parent[name] as () => unknown, this, [routed, remote ?? argv, ...rest]))
    })
  }
}
