// Before each turn of the model, DSH looks for instructions and skills with dozens of calls, one
// after another. The service has their answers from the last tool's reply, and hands them over at once.

import type { FsInfo } from '@deepseek-ai/dsh-fs'
import type { Probed, ProbeWindow, RemoteSession } from './caller.js'
import { service } from './runtime.js'
import { ServiceError } from './service.js'

export function openProbes(session: RemoteSession, after?: string): void {
  session.probes = { after, answers: new Map() }
}

export function closeProbes(session: RemoteSession): void {
  session.probes = undefined
}

/** Null means absent. */
export async function probe(session: RemoteSession, probes: ProbeWindow, path: string, signal?: AbortSignal): Promise<FsInfo | null> {
  if (probes.failure !== undefined) throw probes.failure
  if (!probes.answers.has(path)) {
    const request = { workspace: session.dir, session: session.id, after: probes.after, path }
    probes.after = undefined
    try {
      const { result } = await service.ask<Record<string, Probed>>('probe', request, signal)
      for (const [name, probed] of Object.entries(result)) probes.answers.set(name, probed)
    } catch (error) {
      if (!signal?.aborted) probes.failure = error
      throw error
    }
  }
  const { info, error } = probes.answers.get(path) ?? {}
  if (error) throw new ServiceError(error)
  return info ?? null
}
