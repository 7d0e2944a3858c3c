// `ctx.subprocess`: decides where each program runs, and leaves local ones to DSH.

import { spawnSync } from 'node:child_process'
import { isAbsolute, posix, resolve } from 'node:path'
import type { SubprocessHandle, SubprocessSpawnSpec, SubprocessTerminalHandle, SubprocessTerminalSpawnSpec } from '@deepseek-ai/dsh-subprocess'
import LocalSubprocessRuntime from '@deepseek-ai/dsh-subprocess-local'
import { argumentOf, callerOf, LOCAL_SESSION_REFUSAL, type Caller } from './caller.js'
import { hostProfile, sharesPids } from './host-profile.js'
import { ESCAPE_REFUSAL, judge } from './local-files.js'
import { localCommand, unmark } from './marker.js'
import { RemoteProcess, type RemoteCommand } from './remote-process.js'
import { anchors } from './runtime.js'

const UNCONFINED = { mode: 'danger-full-access' } as const

export default class RoutingSubprocessRuntime extends LocalSubprocessRuntime {
  override spawn(spec: SubprocessSpawnSpec): SubprocessHandle {
    const caller = callerOf(this.ctx)
    const command = this.route(spec, caller)
    if (!command) return super.spawn(spec)
    const profile = command.policy.mode === UNCONFINED.mode ? undefined : hostProfile(this.ctx, { ...command.policy, workspaceRoot: '/' })
    if (command.argv.some((word) => word.includes('\0'))) {
      // Node refuses a NUL before it starts anything, in the words that DSH passes on.
      const [program = '', ...args] = profile ? [...profile, '--', ...command.argv] : command.argv
      spawnSync(program, args)
    }
    return new RemoteProcess(spec, { ...command, policy: { ...command.policy, sharePids: sharesPids(profile) } }, caller)
  }

  /** Undefined means local. */
  private route(spec: SubprocessSpawnSpec, caller: Caller): RemoteCommand | undefined {
    const marked = unmark(spec.argv)
    if (marked) {
      const workspace = marked.policy.workspaceRoot
      return { workspace, cwd: workdirOf(spec, caller, workspace), argv: marked.argv, orSh: true, policy: { mode: marked.policy.mode, workspace } }
    }

    const inAnchor = anchors.locate(spec.cwd) !== undefined
    if (inAnchor && caller.agent && !caller.session) throw new Error(LOCAL_SESSION_REFUSAL)
    // DSH's own code runner asks for a control pipe.
    if (localCommand.getStore() || spec.argv[0] === process.execPath || 'control' in spec.stdio) return undefined

    const workspace = caller.session?.dir ?? spec.cwd
    const [program = '', ...args] = spec.argv
    if (!/(^|[\\/-])rg(\.exe)?$/.test(program) || args[0] !== '--no-config') {
      return inAnchor ? { workspace, cwd: spec.cwd, argv: [...spec.argv], policy: UNCONFINED } : undefined
    }
    const remote = caller.session ? !this.searchesLocalFiles(caller, args) : inAnchor
    return remote ? { workspace, cwd: inAnchor ? spec.cwd : '.', argv: args, search: true, policy: UNCONFINED } : undefined
  }

  private searchesLocalFiles(caller: Caller, args: string[]): boolean {
    const paths = args.includes('--') ? args.slice(args.indexOf('--') + 1) : []
    const verdicts = paths.map((path) => judge(this.ctx, caller, path))
    if (verdicts.includes('escapes')) throw new Error(`cannot search there: ${ESCAPE_REFUSAL}`)
    return verdicts.length > 0 && verdicts.every((verdict) => verdict === 'local')
  }

  override async spawnTerminal(spec: SubprocessTerminalSpawnSpec): Promise<SubprocessTerminalHandle> {
    if (unmark(spec.argv) || anchors.locate(spec.cwd) || callerOf(this.ctx).session) {
      throw new Error('dshremote does not support terminals on a remote workspace: use a preset with the plain bash tool, such as the standard one')
    }
    return super.spawnTerminal(spec)
  }
}

/** DSH joins a relative `workdir` to the anchor, where enough ".." lead off the machine. */
function workdirOf(spec: SubprocessSpawnSpec, caller: Caller, workspace: string): string {
  const workdir = argumentOf(caller, 'workdir')
  const joined = typeof workdir === 'string' && !isAbsolute(workdir) && resolve(workspace, workdir) === spec.cwd
  return joined ? posix.join('.', workdir) : spec.cwd
}
