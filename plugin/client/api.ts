// The calls of the Go package internal/gui.

import { host } from './host.js'

export interface Problem {
  code: string
  message: string
  stage?: string
  hop?: string
  fix?: string
}

export interface Form {
  id: string
  name: string
  host: string
  port: string
  user: string
  login: 'agent' | 'key' | 'password'
  keyFile: string
  remember: boolean
  jump: string[]
  color: string
  /** Set for a WSL distribution, which has no host. */
  distro?: string
  automountRoot?: string
}

export interface Distro {
  name: string
  default: boolean
  running: boolean
}

export interface Workspace {
  path: string
  anchor: string
}

export interface Machine {
  form: Form
  destination: string
  status: 'idle' | 'connecting' | 'connected' | 'offline' | 'removed'
  latencyMs?: number
  reason?: Problem
  workspaces: Workspace[]
}

export interface HostKey {
  type?: string
  fingerprint: string
  source?: string
}

export interface Question {
  id: string
  kind: 'password' | 'passphrase' | 'challenge' | 'reconnect' | 'unknown-host-key' | 'changed-host-key'
  machine: string
  hop?: string
  account: string
  instruction?: string
  text: string
  echo?: boolean
  mayRemember?: boolean
  again?: boolean
  hostKey?: { offered: HostKey; known?: HostKey[] }
}

export interface Answer {
  text?: string
  yes?: boolean
  remember?: boolean
  cancel?: boolean
}

export interface Step {
  stage?: string
  hop?: string
  status: 'ok' | 'warning' | 'failed'
  ms?: number
  detail: string
  fix?: string
}

export interface View {
  revision: string
  machines: Machine[]
  questions: Question[]
  tests: Record<string, Step[]>
}

export interface Offers {
  aliases: string[]
  importable: string[]
}

interface Endpoints {
  watch(request: { revision: string }): View
  answer(request: Answer & { id: string }): void
  parse(request: { text: string }): { form: Form; leftOut: string[] }
  offers(request: object): Offers
  import(request: object): { name: string; detail: string }[]
  save(request: Form): string
  remove(request: { machine: string }): void
  restore(request: { machine: string }): string
  connect(request: { machine: string; password?: string }): void
  test(request: { run: string; form: Form; password: string }): Step[]
  folders(request: { machine: string; path: string }): { path: string; home: string; folders: string[] }
  'make-folder'(request: { machine: string; path: string; name: string }): string
  pick(request: { machine: string; path: string }): string
  distros(request: object): Distro[]
  'use-distro'(request: { distro: string }): string
  'pick-local'(request: { path: string; distro: string }): string
  openable(request: { anchor: string; path: string }): string
  'local-picker'(request: object): string | undefined
}

export const emptyForm: Form = { id: '', name: '', host: '', port: '', user: '', login: 'agent', keyFile: '', remember: false, jump: [], color: '' }

export class Failure extends Error {
  readonly problem: Problem

  constructor(problem: Problem) {
    super(problem.message)
    this.problem = problem
  }
}

export function problemOf(error: unknown): Problem {
  return error instanceof Failure ? error.problem : { code: '', message: error instanceof Error ? error.message : String(error) }
}

export async function call<Name extends keyof Endpoints>(name: Name, request: Parameters<Endpoints[Name]>[0], signal?: AbortSignal): Promise<ReturnType<Endpoints[Name]>> {
  const result = await host.connection.rpc.call('/dshremote', name, request, signal).catch((error: Error) => {
    throw new Failure({ code: error.message.includes('HTTP 403') ? 'refused' : 'service', message: error.message })
  })
  if (result.error) throw new Failure({ code: 'service', message: result.error.message })
  const { value, problem } = result.value as { value: ReturnType<Endpoints[Name]>; problem?: Problem }
  if (problem) throw new Failure(problem)
  return value
}

/** Logs in. The machine's state shows how that went. */
export function connect(machine: string, password?: string): void {
  call('connect', { machine, password }).catch(() => {})
}
