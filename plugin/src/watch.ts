// The remote branch of `fs.watch`, which exists from DSH 0.2 on.

import type { Caller } from './caller.js'
import { service } from './runtime.js'
import { whileListening } from './service.js'
import { fileError, type RemoteFile } from './target.js'

/** Resolves once changes are being seen. `signal` cancels only that start; the result ends the watch. */
export async function watch({ session }: Caller, file: RemoteFile, changed: (error?: Error) => void, signal: AbortSignal): Promise<() => Promise<void>> {
  const call = service.open('watch', { workspace: session?.dir, target: file }, signal)
  const events = call[Symbol.asyncIterator]()
  try {
    await whileListening(signal, () => call.abandon(), events.next())
  } catch (error) {
    signal.throwIfAborted()
    throw fileError(error, 'watch')
  }

  let closed = false
  const following = (async () => {
    try {
      for await (const _ of events) if (!closed) changed()
    } catch (error) {
      if (!closed) changed(fileError(error, 'watch') as Error)
    } finally {
      call.abandon()
    }
  })()
  // A listener that throws at an error must not end DSH.
  const ended = following.catch(() => {})
  return async () => {
    closed = true
    call.abandon()
    await ended
  }
}
