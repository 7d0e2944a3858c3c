// A terminal on a machine, as DSH's terminal handle.

import { EventEmitter, once } from 'node:events'
import type { PassThrough } from 'node:stream'
import type {
  SubprocessOutcome,
  SubprocessTerminalForeground,
  SubprocessTerminalHandle,
  SubprocessTerminalSignal,
  SubprocessTerminalSpawnSpec,
} from '@deepseek-ai/dsh-subprocess'
import type { Caller } from './caller.js'
import { NO_PID, outcomeOf, Output, sandboxErrorOf, variablesOf, type Exited, type RemoteCommand } from './remote-process.js'
import { service } from './runtime.js'
import { ServiceError, whileListening, type Call } from './service.js'

/** DSH 0.2 names the terminal's type. Before, it was always "dumb". */
export type TerminalSpec = SubprocessTerminalSpawnSpec & { terminalType?: string }

/** `output` counts the bytes that the terminal had sent by then. */
type Steered = SubprocessTerminalForeground & { output: number }

export class RemoteTerminal implements SubprocessTerminalHandle {
  readonly pid = NO_PID
  readonly output: PassThrough
  readonly done: Promise<SubprocessOutcome>
  private readonly id: string
  private readonly sink: Output
  private readonly started = Promise.withResolvers<void>()
  private readonly outcome = Promise.withResolvers<SubprocessOutcome>()
  private readonly terminated = new AbortController()
  /** Resolves when no process of the terminal is left, or its link is gone. */
  private readonly gone: Promise<void>
  private readonly progress = new EventEmitter().setMaxListeners(0)
  private received = 0
  private ended = false
  private typed: Promise<unknown> = Promise.resolve()

  /** Resolves once the command runs. */
  static async open(spec: TerminalSpec, command: RemoteCommand, caller: Caller): Promise<RemoteTerminal> {
    spec.signal?.throwIfAborted()
    if (caller.tool?.failure !== undefined) throw caller.tool.failure
    const terminal = new RemoteTerminal(spec, command, caller)
    try {
      await whileListening(spec.signal, () => void terminal.terminate(), terminal.started.promise)
      spec.signal?.throwIfAborted()
      return terminal
    } catch (error) {
      await terminal.terminate()
      spec.signal?.throwIfAborted()
      throw sandboxErrorOf(error, command) ?? error
    }
  }

  private constructor({ env, terminalType, rows, cols, graceMs }: TerminalSpec, command: RemoteCommand, caller: Caller) {
    this.sink = new Output('pipe', 'stdout', caller)
    this.output = this.sink.pipe as PassThrough
    this.done = this.outcome.promise
    this.done.catch(() => {}) // As with a local terminal, awaiting it is optional.
    const variables = variablesOf({ ...env, TERM: terminalType ?? env?.TERM ?? 'dumb' })
    const { id, call, cancel } = service.perform('terminal', { ...command, ...variables, rows, cols, graceMs })
    this.id = id
    this.terminated.signal.addEventListener('abort', cancel)
    this.gone = this.follow(call)
  }

  private async follow(call: Call<unknown>): Promise<void> {
    // Nobody can read a full pipe before the terminal has started.
    let impatient = AbortSignal.abort()
    try {
      for await (const { stream, data } of call) {
        if (stream === 1) {
          await this.sink.write(data, impatient)
          this.received += data.length
          this.progress.emit('output')
          continue
        }
        const { exited } = JSON.parse(data.toString()) as { exited?: Exited }
        impatient = this.terminated.signal
        if (exited) this.end(() => this.outcome.resolve(outcomeOf(exited)))
        else this.started.resolve()
      }
    } catch (error) {
      this.started.reject(error)
      this.end(() => this.outcome.reject(error))
    }
  }

  private end(settle: () => void): void {
    this.ended = true
    this.sink.close()
    settle()
    this.progress.emit('output')
  }

  async write(input: string): Promise<void> {
    // Calls may overtake each other, and keys must not.
    const typing = this.typed.then(() => this.steer({ input }))
    this.typed = typing.catch(() => {})
    await typing
  }

  async resize(cols: number, rows: number): Promise<void> {
    await this.steer({ size: { rows, cols } })
  }

  async inspectForeground(): Promise<SubprocessTerminalForeground | undefined> {
    // How a terminal ended, a lost link included, is for `done` to tell.
    const { processGroupId, inputWaiting, output } = await this.steer({}).catch(() => ({ processGroupId: 0, inputWaiting: false, output: 0 }))
    // DSH stops reading when it hears of a wait.
    if (inputWaiting) {
      while (this.received < output && !this.ended) await once(this.progress, 'output')
    }
    return processGroupId > 0 ? { processGroupId, inputWaiting } : undefined
  }

  /** "idle" lets DSH close an unattended terminal, and only a shell with DSH's hooks can prove it. */
  inspectActivity(): Promise<{ state: 'idle' | 'unknown'; revision: number }> {
    return Promise.resolve(this.ended ? { state: 'idle', revision: 1 } : { state: 'unknown', revision: 0 })
  }

  async signalForeground(signal: SubprocessTerminalSignal): Promise<number> {
    return (await this.steer({ signal })).processGroupId
  }

  terminate(): Promise<void> {
    this.terminated.abort()
    return this.gone
  }

  private async steer(request: object): Promise<Steered> {
    // A new service would not know the terminal.
    if (this.ended || !service.running) throw new ServiceError({ code: 'TERMINAL_ENDED', message: 'terminal process has exited' })
    return (await service.open<Steered>('steer-terminal', { ...request, call: this.id }).gather()).result
  }
}
