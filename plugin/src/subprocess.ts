// `ctx.subprocess`: decides where each program runs, and leaves local ones to DSH.

import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { isAbsolute, posix, resolve } from 'node:path'
import type { Context } from '@deepseek-ai/cordis'
import type { SubprocessHandle, SubprocessSpawnSpec, SubprocessTerminalHandle } from '@deepseek-ai/dsh-subprocess'
import LocalSubprocessRuntime from '@deepseek-ai/dsh-subprocess-local'
import { argumentOf, callerOf, LOCAL_SESSION_REFUSAL, remoteSessionOf, type Caller } from './caller.js'
import { config } from './config.js'
import { hostProfile, sharesPids } from './host-profile.js'
import { ESCAPE_REFUSAL, judge } from './local-files.js'
import { localCommand, unmark } from './marker.js'
import { findOnMachine, machineEnvironment, noteLocalProgram, onMachine, type TerminalEnvironment } from './programs.js'
import { RemoteProcess, type RemoteCommand } from './remote-process.js'
import { anchors } from './runtime.js'
import { within } from './target.js'
import { RemoteTerminal, type TerminalSpec } from './terminal.js'

const UNCONFINED = { mode: 'danger-full-access' } as const

const TERMINALS_OFF = 'terminals on machines are switched off: set `terminals: true` in the config of the dshremote plugin, or use a preset with the plain bash tool'

export default class RoutingSubprocessRuntime extends LocalSubprocessRuntime {
  override spawn(spec: SubprocessSpawnSpec): SubprocessHandle {
    const caller = callerOf(this.ctx)
    const command = this.route(spec, caller)
    if (!command) return super.spawn(withLocalFolder(spec, caller))
    const profile = profileFor(this.ctx, command.policy)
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
      return inAnchor || inWorkspace(caller, spec.cwd) ? { workspace, cwd: spec.cwd, argv: onMachine(spec.argv), policy: UNCONFINED } : undefined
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

  override async spawnTerminal(spec: TerminalSpec): Promise<SubprocessTerminalHandle> {
    const caller = ownerOf(this.ctx, spec.env?.DSH_SESSION_ID)
    const marked = unmark(spec.argv)
    const inAnchor = anchors.locate(spec.cwd) !== undefined
    if (!marked && !inAnchor && !caller.session) return super.spawnTerminal(spec)
    if (caller.agent && !caller.session) throw new Error(LOCAL_SESSION_REFUSAL)
    if (!config.terminals) throw new Error(TERMINALS_OFF)

    const workspace = marked?.policy.workspaceRoot ?? caller.session?.dir ?? spec.cwd
    const command = { workspace, cwd: spec.cwd, argv: onMachine(marked?.argv ?? spec.argv) }
    const policy = marked ? { mode: marked.policy.mode, workspace } : UNCONFINED
    return RemoteTerminal.open(spec, { ...command, policy: { ...policy, sharePids: sharesPids(profileFor(this.ctx, policy)) } }, caller)
  }

  override async resolveExecutable(command: string, env?: Readonly<Record<string, string>>, signal?: AbortSignal): Promise<string> {
    const { session } = ownerOf(this.ctx)
    // DSH's own code runner is its Node.
    if (session && command !== process.execPath) return findOnMachine(session, command, env, signal)
    const path = await super.resolveExecutable(command, env, signal)
    noteLocalProgram(command, path)
    return path
  }

  /** From DSH 0.2 on. */
  async terminalEnvironment(signal?: AbortSignal): Promise<TerminalEnvironment> {
    const { session } = ownerOf(this.ctx)
    if (session) return machineEnvironment(session, signal)
    const inherited = Reflect.get(LocalSubprocessRuntime.prototype, 'terminalEnvironment') as this['terminalEnvironment'] | undefined
    return (await inherited?.call(this, signal)) ?? { platform: process.platform === 'win32' ? 'windows' : 'posix' }
  }
}

/** A session may move to any folder of its machine, but only the anchor exists here. */
function withLocalFolder(spec: SubprocessSpawnSpec, { session }: Caller): SubprocessSpawnSpec {
  return session && anchors.locate(spec.cwd) && !existsSync(spec.cwd) ? { ...spec, cwd: session.dir } : spec
}

function profileFor(ctx: Context, { mode }: RemoteCommand['policy']): string[] | undefined {
  return mode === UNCONFINED.mode ? undefined : hostProfile(ctx, { mode, workspaceRoot: '/' })
}

/**
 * The GUI's terminals are opened outside any turn. Their calls name the session, or come through
 * its agent's own context.
 */
function ownerOf(ctx: Context, sessionId?: string): Caller {
  const caller = callerOf(ctx)
  const agents = ctx.get('agents')?.list() ?? []
  const agent = agents.find(({ id }) => id === sessionId) ?? agents.find(({ ctx: own }) => own.fiber === ctx.fiber) ?? caller.agent
  return agent === caller.agent ? caller : { agent, session: remoteSessionOf(agent?.session) }
}

/** Whether a bare path is the session's folder as the file system gave it out, or lies in it. */
function inWorkspace({ session }: Caller, cwd: string): boolean {
  return session !== undefined && posix.isAbsolute(cwd) && within(session.place.path, cwd)
}

/** DSH joins a relative `workdir` to the anchor, where enough ".." lead off the machine. */
function workdirOf(spec: SubprocessSpawnSpec, caller: Caller, workspace: string): string {
  const workdir = argumentOf(caller, 'workdir')
  const joined = typeof workdir === 'string' && !isAbsolute(workdir) && resolve(workspace, workdir) === spec.cwd
  return joined ? posix.join('.', workdir) : spec.cwd
}
