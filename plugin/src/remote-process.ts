// A command on a machine, as DSH's process handle.

import { PassThrough, type Readable, type Writable } from 'node:stream'
import { SandboxUnavailableError, type SandboxMode } from '@deepseek-ai/dsh-sandbox'
import type { SubprocessHandle, SubprocessOutcome, SubprocessOutputMode, SubprocessSpawnSpec } from '@deepseek-ai/dsh-subprocess'
import { tagOf, type Caller } from './caller.js'
import { Collector } from './collector.js'
import { service } from './runtime.js'
import { ServiceError, whileListening } from './service.js'

/** Positive, as DSH demands, and no local process's. */
export const NO_PID = 2 ** 31 - 1

/** Paths on this computer, which would mislead on the machine. */
const LOCAL_VARIABLES = new Set(['DSH_HOME', 'DSH_SESSION_JSONL'])

export interface RemoteCommand {
  workspace: string
  cwd: string
  argv: string[]
  search?: boolean
  orSh?: boolean
  policy: { mode: SandboxMode; workspace?: string; sharePids?: boolean }
}

export interface Exited {
  code: number
  signal: NodeJS.Signals | ''
  leftovers: boolean
}

/** Where one of the command's streams goes. */
export class Output {
  readonly collector: Collector | undefined
  readonly pipe: PassThrough | undefined
  private readonly sink: Writable | undefined

  constructor(mode: SubprocessOutputMode, label: 'stdout' | 'stderr', caller: Caller) {
    if (mode === 'pipe') this.sink = this.pipe = new PassThrough()
    else if (mode === 'inherit') this.sink = process[label]
    else this.collector = new Collector(mode, label, (path) => caller.session?.spills.add(path))
  }

  /** Waits while a pipe is full, unless `impatient` fires. */
  async write(data: Buffer, impatient: AbortSignal): Promise<void> {
    const { sink } = this
    this.collector?.push(data)
    if (!sink || sink.destroyed || sink.write(data) || impatient.aborted) return
    const { promise, resolve } = Promise.withResolvers<void>()
    sink.once('drain', resolve).once('close', resolve)
    await whileListening(impatient, resolve, promise)
    sink.off('drain', resolve).off('close', resolve)
  }

  close(): void {
    this.collector?.close()
    this.pipe?.end()
  }
}

export class RemoteProcess implements SubprocessHandle {
  readonly pid = NO_PID
  readonly stdin: PassThrough | undefined
  readonly stdout: Readable | undefined
  readonly stderr: Readable | undefined
  readonly collected: SubprocessHandle['collected']
  readonly done: Promise<SubprocessOutcome>
  private readonly outputs: Record<1 | 2, Output>
  private readonly terminated = new AbortController()
  private leftBy: string | undefined

  constructor(spec: SubprocessSpawnSpec, command: RemoteCommand, caller: Caller) {
    if (spec.signal?.aborted) throw new Error(`aborted before spawn: ${String(spec.signal.reason ?? 'aborted')}`)
    const [out, err] = [new Output(spec.stdio.stdout, 'stdout', caller), new Output(spec.stdio.stderr, 'stderr', caller)]
    this.outputs = { 1: out, 2: err }
    this.stdin = spec.stdio.stdin === 'pipe' ? new PassThrough() : undefined
    this.stdout = out.pipe
    this.stderr = err.pipe
    this.collected = { ...(out.collector && { stdout: out.collector }), ...(err.collector && { stderr: err.collector }) }

    const running = this.run(spec, command, caller).catch((error: unknown) => this.fail(error, command))
    this.done = whileListening(spec.signal, () => this.terminate(), running).finally(() => {
      this.stdin?.destroy()
      out.close()
      err.close()
    })
    this.done.catch(() => {}) // As with a local process, awaiting it is optional.
  }

  terminate(): void {
    this.terminated.abort()
  }

  async waitForExit(signal?: AbortSignal): Promise<boolean> {
    const aborted = Promise.withResolvers<void>()
    if (signal?.aborted) aborted.resolve()
    const ended = this.done.then(
      () => true,
      () => true,
    )
    if (!(await whileListening(signal, aborted.resolve, Promise.race([ended, aborted.promise])))) return false
    try {
      if (this.leftBy !== undefined && service.running) await service.ask('wait', { call: this.leftBy }, signal)
      return true
    } catch (error) {
      if (signal?.aborted) return false
      throw error
    }
  }

  private async run(spec: SubprocessSpawnSpec, command: RemoteCommand, caller: Caller): Promise<SubprocessOutcome> {
    if (caller.tool?.failure !== undefined) throw caller.tool.failure
    const input = typeof spec.stdio.stdin === 'object' ? Buffer.from(spec.stdio.stdin.data) : this.stdin
    const request = {
      ...tagOf(caller),
      ...command,
      ...variablesOf(spec.env),
      stdin: input !== undefined,
      graceMs: spec.graceMs,
    }
    const { id, call, cancel } = service.perform<Exited>('run', request, input)
    this.terminated.signal.addEventListener('abort', cancel)
    for await (const { stream, data } of call) await this.outputs[stream].write(data, this.terminated.signal)

    if (call.result.leftovers) this.leftBy = id
    return outcomeOf(call.result)
  }

  private async fail(error: unknown, command: RemoteCommand): Promise<SubprocessOutcome> {
    const { search, argv, policy } = command
    if (!(error instanceof ServiceError)) throw error
    if (search && error.errno === undefined) {
      // DSH hides why a search did not start, but shows what a failed one printed.
      await this.outputs[2].write(Buffer.from(error.message), this.terminated.signal)
      return { exitCode: 2, signal: null }
    }
    if (error.errno === undefined) throw sandboxErrorOf(error, command) ?? error
    throw spawnError(error.errno, policy.mode === 'danger-full-access' ? argv[0] : 'bwrap')
  }
}

export function variablesOf(env: NodeJS.ProcessEnv = {}): { env: NodeJS.ProcessEnv; unset: string[] } {
  const variables = Object.entries(env).filter(([name]) => !LOCAL_VARIABLES.has(name))
  return { env: Object.fromEntries(variables), unset: variables.filter(([, value]) => value === undefined).map(([name]) => name) }
}

export function outcomeOf({ code, signal }: Exited): SubprocessOutcome {
  return signal ? { exitCode: null, signal } : { exitCode: code, signal: null }
}

/** DSH's own error, if the service could not confine the command. */
export function sandboxErrorOf(error: unknown, { policy: { mode } }: RemoteCommand): Error | undefined {
  const unavailable = error instanceof ServiceError && error.code === 'SANDBOX_UNAVAILABLE' && mode !== 'danger-full-access'
  return unavailable ? new SandboxUnavailableError(mode, error.message) : undefined
}

/** As Node words it, which names the program only for some causes. */
function spawnError(code: string, program: string | undefined): Error {
  const syscall = ['EACCES', 'EAGAIN', 'ENOENT'].includes(code) ? `spawn ${program}` : 'spawn'
  return Object.assign(new Error(`${syscall} ${code}`), { code, syscall })
}
