// `ctx.sandbox`: this computer's sandbox means nothing on a machine, so a remote command is only
// marked here, and confined there.

import { SandboxUnavailableError, type ConfinedArgv, type SandboxPolicy } from '@deepseek-ai/dsh-sandbox'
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
    const { session, tool } = callerOf(this.ctx)
    // If the machine is not known yet, the service still confines the command or refuses it.
    const { sandbox, reason } = session?.facts?.confinement ?? {}
    if (session && reason && tool?.failure === undefined) {
      session.refused = true
      throw new SandboxUnavailableError(policy.mode, `on the remote machine, ${reason}`)
    }
    return {
      argv: markRemote(argv, policy),
      enforcement: sandbox?.enforcement ?? 'partial',
      denialSignatures: sandbox ? [sandbox.denial] : [],
      runnerFailureRules: sandbox ? [{ fatalSignatures: [sandbox.runnerFailure], allowedExitCodes: sandbox.runnerStatus ? [sandbox.runnerStatus] : undefined }] : [],
    }
  }
}
