// Before each turn of the model, DSH looks for instructions and skills with dozens of calls, one
// after another. The service has their answers from the last tool's reply, and hands them over at once.

import type { FsDirEntry, FsInfo } from '@deepseek-ai/dsh-fs'
import type { Probed, ProbeWindow, RemoteSession } from './caller.js'
import { service } from './runtime.js'
import { ServiceError } from './service.js'

export function openProbes(session: RemoteSession, after?: string): void {
  session.probes = { after, answers: new Map(), ahead: new Map() }
}

export function closeProbes(session: RemoteSession): void {
  session.probes = undefined
}

/** Null means absent. */
export async function probe(session: RemoteSession, probes: ProbeWindow, path: string, signal?: AbortSignal): Promise<FsInfo | null> {
  if (probes.failure === undefined && !probes.answers.has(path)) await fetchAnswers(session, probes, path, signal)
  const answer = probes.answers.get(path) ?? session.repositories.get(path)
  if (!answer) throw probes.failure
  if (path.endsWith('/.git')) session.repositories.set(path, answer)
  if (answer.error) throw new ServiceError(answer.error)
  return answer.info ?? null
}

async function fetchAnswers(session: RemoteSession, probes: ProbeWindow, path: string, signal?: AbortSignal): Promise<void> {
  const request = { workspace: session.dir, session: session.id, after: probes.after, path }
  probes.after = undefined
  try {
    const { result } = await service.ask<Record<string, Probed>>('probe', request, signal)
    for (const [name, probed] of Object.entries(result)) probes.answers.set(name, probed)
  } catch (error) {
    if (signal?.aborted) throw error
    probes.failure = error
  }
}

/** Starts to fetch each skill of a folder that DSH has just listed, with its content. */
export function fetchSkills(session: RemoteSession, probes: ProbeWindow, entries: FsDirEntry[]): void {
  for (const { type, target } of entries) {
    const path = type === 'directory' ? `${target.displayPath}/SKILL.md` : target.displayPath
    if (!path.endsWith('.md')) continue
    const request = { workspace: session.dir, session: session.id, toolCall: 'skills', cwd: '.', path }
    probes.ahead.set(path, service.ask('resolve', request).then(({ result }) => result, () => undefined))
  }
}
