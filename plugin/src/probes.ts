// Before each turn of the model, DSH looks for instructions and skills with dozens of calls, one
// after another. The last tool's reply brings their answers.

import type { FsDirEntry, FsInfo } from '@deepseek-ai/dsh-fs'
import type { Probed, ProbeWindow, RemoteSession } from './caller.js'
import { service } from './runtime.js'
import { ServiceError, type ToolTag } from './service.js'

export function openProbes(session: RemoteSession, after?: ToolTag): void {
  session.probes = { after, answers: new Map(), ahead: new Map() }
}

export function closeProbes(session: RemoteSession): void {
  session.probes = undefined
}

/** Null means absent. */
export async function probe(session: RemoteSession, probes: ProbeWindow, path: string, signal?: AbortSignal): Promise<FsInfo | null> {
  const snapshot = probes.answers.size === 0 && probes.after?.latest?.snapshot
  if (snapshot) learn(probes, JSON.parse(snapshot.toString()))
  // Several parts of DSH probe at once, and the answer under way probably serves them all.
  while (probes.failure === undefined && !probes.answers.has(path) && probes.fetching) await probes.fetching.catch(() => {})
  if (probes.failure === undefined && !probes.answers.has(path)) {
    await (probes.fetching = fetchAnswers(session, probes, path, signal).finally(() => (probes.fetching = undefined)))
  }
  const answer = probes.answers.get(path) ?? session.lasting.get(path)
  if (!answer) throw probes.failure
  if (path.endsWith('/.git') || session.lasting.has(path)) session.lasting.set(path, answer)
  if (answer.error) throw new ServiceError(answer.error)
  return answer.info ?? null
}

/** What is known of the working folder without a round trip of its own: DSH 0.2 asks before every tool. */
export async function probeWorkingFolder(session: RemoteSession, inTool: boolean, path: string, signal?: AbortSignal): Promise<FsInfo | undefined> {
  if (inTool) return session.lasting.get(path)?.info
  const info = session.probes && (await probe(session, session.probes, path, signal))
  if (info) session.lasting.set(path, { info })
  return info ?? undefined
}

function learn(probes: ProbeWindow, answers: Record<string, Probed>): void {
  for (const [path, probed] of Object.entries(answers)) probes.answers.set(path, probed)
}

async function fetchAnswers(session: RemoteSession, probes: ProbeWindow, path: string, signal?: AbortSignal): Promise<void> {
  const request = { workspace: session.dir, session: session.id, after: probes.after, path }
  probes.after = undefined
  try {
    learn(probes, (await service.ask<Record<string, Probed>>('probe', request, signal)).result)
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
    const request = { workspace: session.dir, session: session.id, toolCall: 'skills', together: entries.length, cwd: '.', path }
    probes.ahead.set(path, service.ask('resolve', request).then(({ result }) => result, () => undefined))
  }
}
