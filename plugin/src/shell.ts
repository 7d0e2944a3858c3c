// `ctx.shell`, for bash and for PowerShell hosts. Every way to run a command ends in one of three
// helpers that take its argv, so replacing that leaves timeouts, readers and denials to DSH.

import type { ShellExecSpec } from '@deepseek-ai/dsh-shell'
import { localCommands, markRemote } from './marker.js'
import { anchors } from './runtime.js'

function argvFor({ command, sandboxPolicy: policy }: ShellExecSpec, argv: readonly string[]): readonly string[] {
  // The user's hooks run with no session's policy.
  if (policy?.sessionId !== undefined && anchors.locate(policy.workspaceRoot)) return markRemote(['bash', '-c', command], policy)
  localCommands.add(argv)
  return argv
}

/** Gives a subclass of DSH's executor those of the helpers that its parent has. */
export function routeCommands(executor: { prototype: object }): void {
  const parent = Object.getPrototypeOf(executor.prototype) as Record<string, unknown>
  const helpers = ['runArgv', 'startArgv', 'executeArgv'].filter((name) => typeof parent[name] === 'function')
  if (helpers.length === 0) throw new Error('dshremote does not know how this version of DSH runs commands: upgrade dshremote')
  for (const name of helpers) {
    Reflect.set(executor.prototype, name, function (this: object, spec: ShellExecSpec, argv: readonly string[], ...rest: unknown[]): unknown {
      return Reflect.apply(parent[name] as () => unknown, this, [spec, argvFor(spec, argv), ...rest])
    })
  }
}
