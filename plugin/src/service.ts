// The client of `dshremote serve`. See the Go package internal/service for the protocol.

import { AsyncLocalStorage } from 'node:async_hooks'
import { spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { connect, constants, type ClientHttp2Session, type ClientHttp2Stream } from 'node:http2'
import type { Socket } from 'node:net'
import { createInterface } from 'node:readline'
import { Readable } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import { isatty } from 'node:tty'
import { command, version } from './binary.js'

const FRAME_HEADER = 5
const UPLOAD_PIECE = 256 * 1024
/** Covers the time that the service gives remote commands to end. */
const SHUTDOWN_MS = 8000
const LAST_WORDS_MS = 1000

/** Sockets made during a turn would otherwise carry that turn's agent for ever. */
const outsideAnyTurn = AsyncLocalStorage.snapshot()

/** A failure with one of the codes of the Go package `provider`, or SERVICE_STOPPED. */
export class ServiceError extends Error {
  readonly code: string
  readonly errno: string | undefined

  constructor({ code, message, errno }: { code: string; message: string; errno?: string }) {
    super(message)
    this.code = code
    this.errno = errno
  }
}

export interface Piece {
  stream: 1 | 2
  data: Buffer
}

export interface Answer<Result> {
  result: Result
  first: Buffer
  second: Buffer
}

/** Names a tool call in its requests, or several reads that run together. */
export class ToolTag {
  private static count = 0
  /** Ours, since a model may reuse its own. */
  private readonly id = String(++ToolTag.count)
  /** Only this request's snapshot can be as of after the tool. */
  latest: Call<unknown> | undefined
  readonly together: number

  constructor(together = 1) {
    this.together = together
  }

  toJSON(): string {
    return this.id
  }
}

/** One running service. */
class Connection {
  readonly session: ClientHttp2Session
  readonly exited: Promise<unknown>
  private readonly child: ChildProcess
  /** Settles when the service has ended and all that it logged has been read. */
  private readonly silent: Promise<unknown>
  private greeted = false
  private lastWords: string | undefined
  private busy = 0

  constructor([program, ...args]: [string, ...string[]], env: NodeJS.ProcessEnv, log: (line: string) => void) {
    // On Windows the service shares DSH's console, to ask for passwords there. Without one it gets a hidden one, so that no window flashes.
    this.child = spawn(program, args, { env, stdio: ['ignore', 'overlapped', 'pipe'], windowsHide: ![0, 1, 2].some(isatty) })
    // A child's stdout is a socket that works both ways, which node:http2 drives natively. Two pipes
    // joined in JavaScript are slower, and crash Node if one closes during a write.
    const socket = this.child.stdout as Socket
    this.session = connect('http://dshremote', { createConnection: () => socket, settings: { initialWindowSize: 1 << 20 }, maxSessionMemory: 1024 })
    this.session.once('connect', () => this.session.destroyed || this.session.setLocalWindowSize(1 << 30))
    this.session.once('remoteSettings', () => (this.greeted = true))
    // Each call reports the failure to its own caller.
    for (const emitter of [this.session, socket]) emitter.on('error', () => this.session.destroy())
    this.exited = once(this.child, 'exit')
      .catch((error: Error) => (this.lastWords = `${error.message}: reinstall the plugin`))
      .finally(() => this.session.destroy())
    const lines = createInterface(this.child.stderr as Socket).on('line', (line) => {
      this.lastWords = line.replace(/^dshremote: /, '')
      log(line)
    })
    this.silent = Promise.allSettled([this.exited, once(lines, 'close')])
    this.keepAlive(0)
  }

  /** An idle service must not keep DSH from ending. */
  keepAlive(change: number): void {
    this.busy += change
    const { child } = this
    for (const handle of [child, ...([child.stdout, child.stderr] as Socket[])]) {
      if (this.busy > 0) handle.ref()
      else handle.unref()
    }
  }

  async stopped(): Promise<ServiceError> {
    if (!this.greeted) await Promise.race([this.silent, sleep(LAST_WORDS_MS, undefined, { ref: false })])
    const message = this.greeted
      ? 'the dshremote service stopped during the call, which may or may not have taken effect: check before repeating it'
      : `the dshremote service cannot start: ${this.lastWords ?? 'it ended without a word, so reinstall the plugin'}`
    return new ServiceError({ code: 'SERVICE_STOPPED', message })
  }

  /** The end of the connection tells the service to tidy the machines and exit. */
  async close(): Promise<void> {
    this.keepAlive(1)
    this.session.destroy()
    await Promise.race([this.exited, sleep(SHUTDOWN_MS, undefined, { ref: false })])
    this.keepAlive(-1)
  }
}

/** One call. Iterate it for its content; `result` is set once that has ended. */
export class Call<Result> {
  result!: Result
  /** The answers to DSH's next probes, as JSON. */
  snapshot: Buffer | undefined
  private readonly connection: Connection
  private readonly stream: ClientHttp2Stream
  /** Settles when the service knows the call by its id. */
  readonly received: Promise<unknown>

  constructor(connection: Connection, operation: string, request: object, body?: Uint8Array | Readable) {
    this.connection = connection
    if ('toolCall' in request && request.toolCall instanceof ToolTag) request.toolCall.latest = this
    const head = Buffer.from(`${JSON.stringify(request)}\n`)
    // With a length, the service cannot take a cut upload for a whole one.
    const length = body instanceof Readable ? {} : { 'content-length': head.length + (body?.length ?? 0) }
    this.stream = connection.session.request({ ':method': 'POST', ':path': `/${operation}`, 'dshremote-version': version, ...length })
    this.stream.on('error', () => {}) // The iterator reports it.
    this.received = new Promise((resolve) => this.stream.once('response', resolve).once('close', resolve))
    if (body === undefined) {
      this.stream.end(head)
    } else {
      this.stream.write(head)
      ;(body instanceof Readable ? body : Readable.from(pieces(body))).pipe(this.stream)
    }
  }

  /** Drops the call, without learning how it ended. */
  abandon(): void {
    this.stream.close(constants.NGHTTP2_CANCEL)
    this.stream.destroy()
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Piece> {
    this.connection.keepAlive(1)
    try {
      for await (const { kind, data } of frames(this.stream)) {
        if (kind === 'E') throw new ServiceError(JSON.parse(data.toString()))
        if (kind === 'R') {
          this.result = JSON.parse(data.toString())
          return
        }
        if (kind === 'S') this.snapshot = data
        else yield { stream: kind === '1' ? 1 : 2, data }
      }
      throw await this.connection.stopped()
    } finally {
      this.connection.keepAlive(-1)
    }
  }

  async gather(mostBytes = Infinity): Promise<Answer<Result>> {
    const content: Record<1 | 2, Buffer[]> = { 1: [], 2: [] }
    for await (const { stream, data } of this) {
      if ((mostBytes -= data.length) < 0) {
        this.abandon()
        throw new Error("the machine's answer is too long")
      }
      content[stream].push(data)
    }
    return { result: this.result, first: Buffer.concat(content[1]), second: Buffer.concat(content[2]) }
  }
}

/** Node fails the next call if it is handed one huge buffer. */
function* pieces(data: Uint8Array): Generator<Uint8Array> {
  for (let at = 0; at < data.length; at += UPLOAD_PIECE) yield data.subarray(at, at + UPLOAD_PIECE)
}

/** Ends, without an error, where the stream is cut. */
async function* frames(stream: Readable): AsyncGenerator<{ kind: string; data: Buffer }> {
  let held: Buffer[] = []
  let heldBytes = 0
  let needed = FRAME_HEADER
  try {
    for await (const chunk of stream as AsyncIterable<Buffer>) {
      held.push(chunk)
      if ((heldBytes += chunk.length) < needed) continue
      let rest = Buffer.concat(held)
      while (rest.length >= (needed = FRAME_HEADER + (rest.length < FRAME_HEADER ? 0 : rest.readUInt32BE(1)))) {
        yield { kind: rest.toString('latin1', 0, 1), data: rest.subarray(FRAME_HEADER, needed) }
        rest = rest.subarray(needed)
      }
      held = [rest]
      heldBytes = rest.length
    }
  } catch {
    // The caller sees that no result came.
  }
}

/** Starts the service at the first call, and again at the first call after a crash. */
export class Service {
  log: (line: string) => void = () => {}
  /** Further flags of `dshremote serve`, from its next start. */
  flags: string[] = []
  private readonly env: NodeJS.ProcessEnv
  private connection: Connection | undefined
  private calls = 0

  constructor(dshHome: string) {
    this.env = { ...process.env, DSH_HOME: dshHome }
  }

  get running(): boolean {
    return this.connection !== undefined && !this.connection.session.destroyed && !this.connection.session.closed
  }

  /** Starts a call that changes nothing, which `signal` simply drops. */
  open<Result>(operation: string, request: object, signal?: AbortSignal): Call<Result> {
    signal?.throwIfAborted()
    return outsideAnyTurn(() => new Call<Result>(this.connect(), operation, request))
  }

  /** Makes a call that changes nothing, and so may be repeated on a new service. */
  async ask<Result>(operation: string, request: object, signal?: AbortSignal, mostBytes?: number): Promise<Answer<Result>> {
    for (let retried = false; ; retried = true) {
      const call = this.open<Result>(operation, request, signal)
      try {
        return await whileListening(signal, () => call.abandon(), call.gather(mostBytes))
      } catch (error) {
        signal?.throwIfAborted()
        if (retried || !(error instanceof ServiceError && error.code === 'SERVICE_STOPPED')) throw error
        await sleep(20) // For its exit to be noticed.
      }
    }
  }

  /** Starts a call that changes something. It is never repeated, and still answers when cancelled. */
  perform<Result>(operation: string, request: object, body?: Uint8Array | Readable): { id: string; call: Call<Result>; cancel(): void } {
    const id = String(++this.calls)
    const call = outsideAnyTurn(() => new Call<Result>(this.connect(), operation, { ...request, id }, body))
    const cancel = (): void => void call.received.then(() => this.notify('cancel', { call: id }))
    return { id, call, cancel }
  }

  /** Tells a running service something that a new one would not need to know. */
  notify(operation: string, request: object): void {
    if (this.running) this.open(operation, request).gather().catch(() => {})
  }

  async close(): Promise<void> {
    const { connection } = this
    this.connection = undefined
    await connection?.close()
  }

  private connect(): Connection {
    if (this.connection === undefined || !this.running) {
      void this.connection?.close()
      this.connection = new Connection([...command(), 'serve', '--duplex', ...this.flags], this.env, (line) => this.log(line))
    }
    return this.connection
  }
}

/** Awaits `work`, and calls `onAbort` if `signal` fires meanwhile. */
export async function whileListening<T>(signal: AbortSignal | undefined, onAbort: () => void, work: Promise<T>): Promise<T> {
  signal?.addEventListener('abort', onAbort, { once: true })
  try {
    return await work
  } finally {
    signal?.removeEventListener('abort', onAbort)
  }
}
