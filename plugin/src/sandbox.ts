// `ctx.sandbox`: this computer's sandbox means nothing on a machine, so a remote command is only
// marked here, and confined there.

import type { ConfinedArgv, SandboxPolicy } from '@deepseek-ai/dsh-sandbox'
import LocalSandboxProvider from '@deepseek-ai/dsh-sandbox-local'
import { callerOf } from './caller.js'
import { markRemote } from './marker.js'
import { anchors } from './runtime.js'

export default class RoutingSandbox extends LocalSandboxProvider {
  // DSH 0.2 adds a signal and awaits the result, which a plain value serves too.
  override confine(argv: readonly string[], policy: SandboxPolicy, ...rest: unknown[]): ConfinedArgv {
    // Hooks have no session, and DSH's own code runner is its Node: both stay local.
    if (policy.sessionId === undefined || argv[0] === process.execPath || !anchors.locate(policy.workspaceRoot)) {
      return Reflect.apply(super.confine, this, [argv, policy, ...rest])
    }
    // With no sandbox on the machine, the service refuses the command and says why.
    const sandbox = callerOf(this.ctx).session?.confinement?.sandbox
    return {
      argv: markRemote(argv, policy),
      enforcement: sandbox?.enforcement ?? 'partial',
      denialSignatures: sandbox ? [sandbox.denial] : [],
      runnerFailureRules: sandbox ? [{ fatalSignatures: [sandbox.runnerFailure] }] : [],
    }
  }

  /** Whether this DSH's own bubblewrap profile lets a command see other processes, as 0.1.0's does. */
  sharesPids(): boolean {
    const { runnerArgv } = this as unknown as { runnerArgv?: (runner: string, policy: SandboxPolicy) => unknown }
    try {
      const profile = runnerArgv?.call(this, 'bwrap', { mode: 'read-only', workspaceRoot: '/' })
      return Array.isArray(profile) && profile.includes('--ro-bind') && !profile.some((flag) => /^--unshare-(pid|all)$/.test(flag))
    } catch {
      return false
    }
  }
}
