// Who is calling. Most of DSH's calls carry nothing that names a machine, so it comes from the
// agent whose turn is running, and never from how a path looks.

import { AsyncLocalStorage } from 'node:async_hooks'
import type { Context } from '@deepseek-ai/cordis'
import type { Agent } from '@deepseek-ai/dsh-agent'
import type { FsInfo } from '@deepseek-ai/dsh-fs'
import type { ToolExecution } from '@deepseek-ai/dsh-tools'
import { canonical, type Place } from './anchors.js'
import { anchors } from './runtime.js'
import type { ToolTag } from './service.js'
import type { RemoteFile } from './target.js'

/** The machine's sandbox, as the Go package `confine` describes it. */
export interface Confinement {
  sandbox?: { enforcement: 'full' | 'partial'; denial: string; runnerFailure: string; runnerStatus?: number }
  reason?: string
}

/** What a machine has, as the Go type `provider.Facts` describes it. */
export interface Facts {
  system: string
  user: string
  home: string
  shell: string
  bash: boolean
  ripgrep?: string
  confinement: Confinement
  wsl?: { name: string; automountRoot: string }
}

/** With neither field, the path is absent. */
export interface Probed {
  info?: FsInfo
  error?: { code: string; message: string }
}

/** The time between two tool calls in which DSH looks for instructions and skills. */
export interface ProbeWindow {
  /** The tool call that ended just now, until the service has been asked. */
  after?: ToolTag
  answers: Map<string, Probed>
  fetching?: Promise<void>
  /** The machine's skill files, asked for together before DSH reads them one by one. */
  ahead: Map<string, Promise<unknown>>
  /** DSH ignores a failed probe and tries the next, so one failure answers them all. */
  failure?: unknown
}

/** A session whose folder is an anchor. It lives on that machine. */
export interface RemoteSession {
  id: string
  dir: string
  place: Place
  /** The local files that hold the full output of its commands. */
  spills: Set<string>
  /** The keys of the files that it has read or saved. */
  seen: Set<string>
  /** Where its tools' paths led when they were last resolved, by folder and spelling. */
  resolved: Map<string, RemoteFile>
  /** Grows with each answer of the model. */
  step?: number
  /** Set if this step only reads files. Those calls run together, and one snapshot serves them all. */
  reads?: ToolTag
  probes?: ProbeWindow
  /** The last answers about ".git" and the working folder. Without them, one failed step would drop the instructions or end the turn. */
  lasting: Map<string, Probed>
  /** Known once the machine has been reached. */
  facts?: Facts
  /** Settles when the first attempt to reach the machine has ended. */
  opening?: Promise<unknown>
  /** Whether its last confined command was refused for want of a sandbox, which may have been installed since. */
  refused?: boolean
}

export interface ToolCall {
  tag: ToolTag
  exec: ToolExecution
  ended: boolean
  /** Whether the tool has used our file system. */
  routed: boolean
  /** Why the machine could not be readied for this call. */
  failure?: unknown
}

/** DSH 0.2 checks that an agent's working folder is still there, or moves it. */
export interface DirectoryAccess {
  agent: Agent
  moving: boolean
}

/** No agent means the GUI; an agent without a session is a local one. */
export interface Caller {
  agent?: Agent
  session?: RemoteSession
  tool?: ToolCall
  access?: DirectoryAccess
}

export const toolCalls = new AsyncLocalStorage<ToolCall>()
export const directoryAccesses = new AsyncLocalStorage<{ current?: DirectoryAccess }>()

const sessions = new WeakMap<object, RemoteSession | undefined>()

/** A session's folder never changes, and so neither does its machine. */
export function remoteSessionOf(session: Agent['session'] | undefined): RemoteSession | undefined {
  if (session?.header.cwd === undefined) return undefined
  if (!sessions.has(session)) {
    const dir = canonical(session.header.cwd)
    const place = anchors.locate(dir)
    sessions.set(session, place && { id: session.header.id, dir, place, spills: new Set(), seen: new Set(), resolved: new Map(), lasting: new Map() })
  }
  return sessions.get(session)
}

/** A session, and then those that it was forked or delegated from, as far as they are open. */
export function* lineageOf(ctx: Context, session: Agent['session']): Generator<Agent['session']> {
  yield session
  const { parentSession } = session.header
  const parent = parentSession && ctx.get('sessions')?.get(parentSession)
  if (parent) yield* lineageOf(ctx, parent)
}

export function callerOf(ctx: Context): Caller {
  const access = directoryAccesses.getStore()?.current
  const agent = access?.agent ?? initiator(ctx)
  const tool = toolCalls.getStore()
  // A subagent's turn runs inside the tool call that started it.
  const own = tool?.ended === false && (agent === undefined || tool.exec.agent === agent) ? tool : undefined
  const acting = agent ?? own?.exec.agent
  return { agent: acting, session: remoteSessionOf(acting?.session), tool: own, access }
}

/** Kept, and without its proxy, because either step costs more than all else in a local call. */
let agents: Context['agents'] | undefined

function initiator(ctx: Context): Agent | undefined {
  const kept = agents
  try {
    return (agents ??= withoutProxy(ctx.get('agents')))?.currentInitiator()
  } catch {
    agents = undefined // It has been replaced, or DSH is shutting down.
    return kept && initiator(ctx)
  }
}

function withoutProxy<Service extends object>(service: Service | undefined): Service | undefined {
  return service && ((Reflect.get(service, Symbol.for('cordis.original')) as Service | undefined) ?? service)
}

/** What tells the service whose call it is. */
export function tagOf({ session, tool }: Caller): object {
  return { workspace: session?.dir, origin: session?.dir, session: session?.id, step: session?.step, toolCall: tool?.tag, together: tool?.tag.together }
}

/** One of the arguments that the model gave the running tool. */
export function argumentOf({ tool }: Caller, name: string): unknown {
  return (tool?.exec.arguments as Record<string, unknown> | null | undefined)?.[name]
}

export const LOCAL_SESSION_REFUSAL =
  'that path belongs to a remote workspace, and this session is local: open a session in that workspace'
